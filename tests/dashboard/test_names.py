from itertools import product

from interplay.dashboard.components.names import short_names


def test_short_names_keep_what_tells_them_apart():
    names = ["cat", "Adenocarcinoma of the lung, stage I", "Adenocarcinoma of the lung, stage II"]
    assert list(short_names(names, 16).values()) == ["cat", "Adeno…g, stage I", "Adeno…, stage II"]
    left, right = short_names(
        [f"Temperature of the {side} bearing at noon" for side in ("left", "right")], 18
    ).values()
    assert ("left" in left, "right" in right) == (True, True)


def test_no_two_short_names_read_alike():
    names = [f"{'x' * 30}{a}{'y' * 30}{b}{'z' * 30}" for a, b in product("12", repeat=2)]
    short = set(short_names(names, 12).values())
    assert (len(short), max(map(len, short))) == (4, 16)
