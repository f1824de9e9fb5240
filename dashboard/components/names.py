"""Users' long names, where there is little room."""

from collections.abc import Iterable
from os.path import commonprefix


def short_names(names: Iterable[str], width: int) -> dict[str, str]:
    """Each name in about `width` characters, with the part that tells it from the others."""
    distinct, short = dict.fromkeys(names), dict[str, str]()
    for name in distinct:
        shared = max((len(commonprefix([name, other])) for other in distinct if other != name), default=0)
        head = width // 3
        start = min(shared - head, len(name) - width + head + 1)
        text = name if len(name) <= width or shared < width - head else f"{name[:head]}…{name[start:]}"
        text = text if len(text) <= width else f"{text[: width - 1]}…"
        short[name] = f"{text} ({len(short) + 1})" if text in short.values() else text
    return short
