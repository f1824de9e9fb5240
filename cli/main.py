import argparse

from interplay.cli.serve import serve


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("command")
    parser.add_argument("--port", type=int, default=5006)
    parser.add_argument("--address", default="127.0.0.1")
    arguments, rest = parser.parse_known_args()
    arguments.panel_options = rest
    serve(arguments)
    return 0
