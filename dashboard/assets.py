"""The files in static/."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"


def read_assets(*names: str) -> str:
    """Scripts or styles as one text: inlined, they work alike when served, in a notebook and in an export."""
    return "\n".join((STATIC / name).read_text(encoding="utf-8") for name in names)
