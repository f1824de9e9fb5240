"""The server's options, as its owner gives them."""

import asyncio
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import requests
from bokeh.util.token import generate_jwt_token, generate_session_id
from tornado.httpclient import HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect

from interplay.dashboard import hosts
from interplay.dashboard.assets import STATIC
from tests.browser import serving_dashboard, serving_files, wait_until

PROXY = "--allow-websocket-origin=lab.example"


def status(link, host):
    return requests.get(link, headers={"Host": host}, allow_redirects=False).status_code


def greets(link, host):
    """Whether a page of that origin gets a session over the websocket."""

    async def connect():
        request = HTTPRequest(f"ws{link[4:]}/ws", headers={"Host": host, "Origin": f"http://{host}"})
        token = generate_jwt_token(generate_session_id())
        line = await websocket_connect(request, subprotocols=["bokeh", token])
        greeting = await line.read_message()
        line.close()
        return greeting is not None

    try:
        with ThreadPoolExecutor() as thread:  # Playwright may have a loop running in this one
            return thread.submit(asyncio.run, connect()).result()
    except HTTPClientError:
        return False


def check_names(link):
    port = urlsplit(link).port
    for host in (f"127.0.0.1:{port}", f"localhost:{port}", "LocalHost:8080", "lab.example"):
        assert (status(link, host), greets(link, host)) == (200, True), host
    for host in (f"other.example:{port}", "localhost.other.example", "127.0.0.1.other.example"):
        assert (status(link, host), greets(link, host)) == (403, False), host


def test_two_processes_serve_their_own_names_only_and_end_with_the_first(capfd):
    with serving_dashboard("--num-procs=2", PROXY) as address:
        for _ in range(3):
            assert requests.get(f"{address}/app?page=packing", timeout=120).ok
        check_names(f"{address}/app")
        assert status(f"{address}/static/extensions/interplay/page.css", "other.example") == 403
    assert capfd.readouterr().out.count(f"{address}/app") == 1

    def has_ended():
        try:
            return not requests.get(f"{address}/absent").status_code
        except requests.ConnectionError:
            return True

    wait_until(has_ended)


def test_panels_own_command_serves_its_own_names_only():
    with serving_files(STATIC.with_name("app.py"), PROXY) as address:
        check_names(f"{address}/app")


@pytest.mark.parametrize(
    ("address", "origins", "name", "is_refused"),
    [
        ("0.0.0.0", [], "teacher-pc", False),
        (None, [], "teacher-pc", False),
        ("localhost", [], "teacher-pc", True),
        ("127.0.0.2", [], "127.0.0.2", False),
        ("::1", [], "[::1]", False),
        ("::1", [], "1", True),
        ("127.0.0.1", ["*.School.example:443"], "lab.school.example", False),
        ("127.0.0.1", ["*"], "teacher-pc", False),
    ],
)
def test_which_names_are_foreign(address, origins, name, is_refused):
    assert bool(hosts.foreign_names(address, origins).match(name)) == is_refused


def test_a_file_that_is_no_certificate_is_named():
    command = [sys.executable, "-m", "interplay.cli", "serve", "--port=0", f"--ssl-certfile={__file__}"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr[:25]) == (2, "interplay: --ssl-certfile")


def test_a_password_needs_no_secret_and_the_printed_link_survives_wrong_ones(tmp_path, capfd, missing_tool):
    if not shutil.which("openssl"):
        missing_tool("install OpenSSL")
    pem = tmp_path / "own.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        ["openssl", *request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True
    )
    with serving_dashboard("--basic-auth=chalk", "--prefix=class", f"--ssl-certfile={pem}") as address:
        root, visitor = address.replace("http", "https") + "/class", requests.Session()
        visitor.verify, visitor.trust_env = pem, False

        def enter(password):
            return visitor.post(f"{root}/login", {"username": "student", "password": password})

        assert "Password" in visitor.get(f"{root}/app?page=home&theme=dark").text
        assert re.search(r"https://\S+", capfd.readouterr().out)[0] == f"{root}/app"
        assert "Invalid" in enter("cheese").text
        assert "Invalid" in enter("chalks").text
        assert enter("chalk").url == f"{root}/app?page=home&theme=dark"

        farewell = visitor.get(f"{root}/logout").text
        assert "logged out" in farewell
        assert "//" not in farewell
        visitor.get(f"{root}/login")
        assert enter("chalk").url == f"{root}/app"
