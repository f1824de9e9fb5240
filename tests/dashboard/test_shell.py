"""The served template, and a whole page worked without a mouse."""

import io

import pandas as pd
from PIL import Image
from playwright.sync_api import expect
from sklearn.datasets import load_iris

from tests.browser import Visitor, serving_dashboard


def tab_to(visitor, control):
    for _ in range(80):
        if control.evaluate("element => element.matches(':focus')"):
            return visitor.page.keyboard
        visitor.page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {control}")


def test_a_table_is_labelled_and_exported_by_keyboard_alone(visitor, tmp_path):
    page, find = visitor.page, visitor.page.get_by_role
    load_iris(as_frame=True).frame.to_csv(tmp_path / "iris.csv", index=False)
    visitor.open("s3vm", n_rows=20).wait_for()
    with page.expect_file_chooser() as chooser:
        tab_to(visitor, find("button", name="Upload a table")).press("Enter")
    chooser.value.set_files(tmp_path / "iris.csv")
    expect(find("button", name="Use this table")).to_be_enabled()
    tab_to(visitor, find("checkbox", name="sepal width")).press(" ")
    expect(page.locator("th.unused input")).to_be_focused()
    expect(find("button", name="Use this table")).to_be_enabled()
    tab_to(visitor, find("button", name="Use this table")).press("Enter")
    expect(page.locator(".figures")).to_contain_text("30 of 150")

    tab_to(visitor, find("slider", name="Labels ℓ", exact=True)).press("Home")
    expect(page.locator(".figures")).to_contain_text("3 of 150")
    tab_to(visitor, find("tab", name="Label next")).press("Enter")
    tab_to(visitor.wait_for(), page.locator(".classes button").first).press("Enter")
    expect(page.locator(".figures")).to_contain_text("4 of 150")

    tab_to(visitor.wait_for(), find("button", name="Download")).press("Enter")
    with page.expect_download() as arrival:
        page.keyboard.press("Enter")
    assert pd.read_csv(arrival.value.path())["predicted"].notna().sum() == 150
    expect(find("button", name="Download")).to_be_focused()


def test_a_finger_adds_a_point_and_scrolls_past_the_picture(browser, server):
    with Visitor(browser, f"{server}/app", 390, 720, has_touch=True, is_mobile=True) as phone:
        box = phone.open("s3vm", n_rows=20).wait_for().page.locator(".picture").bounding_box()
        phone.page.touchscreen.tap(box["x"] + 30, box["y"] + 20)
        expect(phone.page.locator(".figures")).to_contain_text("of 21")
        swipe = {"x": 200, "y": box["y"] + 250, "yDistance": -240, "gestureSourceType": "touch"}
        phone.page.context.new_cdp_session(phone.page).send("Input.synthesizeScrollGesture", swipe)
        expect(phone.page.get_by_role("slider", name="Labels ℓ", exact=True)).to_be_in_viewport()


def test_the_theme_switches_without_a_new_run_and_goes_along_with_links(visitor):
    def brightness():
        return Image.open(io.BytesIO(visitor.picture())).convert("L").resize((1, 1)).getpixel((0, 0))

    visitor.open("svm").wait_for().press("Step").wait_for("paused")
    assert brightness() > 180
    visitor.press("Light or dark").wait_for("paused")
    assert brightness() < 80
    visitor.page.get_by_role("link", name="Packing").click()
    expect(visitor.page.locator("html")).to_have_attribute("data-theme", "dark")
    visitor.page.wait_for_url("**page=packing&theme=dark*")


def test_a_password_guards_the_pages_and_the_link_survives_it(browser):
    with (
        serving_dashboard("--basic-auth=chalk", f"--cookie-secret={'s' * 40}") as address,
        Visitor(browser, f"{address}/app") as visitor,
    ):
        page = visitor.open("svm", method="kmeans").page
        page.get_by_label("Your name").fill("student")
        page.get_by_label("Password").fill("chalk")
        expect(visitor.press("Enter").wait_for().verdict).to_contain_text("Two clusters")
