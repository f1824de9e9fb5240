import numpy as np
import pandas as pd
import pytest
from babel.numbers import format_currency, format_decimal, format_percent

from interplay.engines.core.errors import InputError
from interplay.engines.data import prepare_table, read_table


def as_file(cells, **dialect):
    return (
        pd.DataFrame({"a": cells, "y": np.arange(len(cells)) ** 2 + 0.5})
        .to_csv(index=False, **dialect)
        .encode()
    )


def read(cells, dialect=None, **options):
    frame = read_table(as_file(cells, **dialect or {}))
    return list(prepare_table(frame, "y", "rank", **options).features["a"])


@pytest.mark.parametrize(
    "locale", ["en_US", "de_DE", "de_CH", "fr_FR", "en_IN", "nl_NL", "sv_SE", "pt_BR", "nb_NO"]
)
def test_what_babel_writes_in_a_locale_reads_back(locale):
    values = (np.random.default_rng(0).normal(size=30) * np.logspace(0, 7, 30)).round(2)
    own = {"sv_SE": "SEK", "pt_BR": "BRL", "nb_NO": "NOK", "en_IN": "INR", "de_CH": "CHF"}.get(locale, "EUR")
    for write in (
        lambda value: format_decimal(value, locale=locale),
        lambda value: format_percent(value / 100, locale=locale, decimal_quantization=False),
        lambda value: format_currency(value, own, locale=locale),
        lambda value: format_currency(value, "NGN", locale=locale, format_type="accounting"),
    ):
        np.testing.assert_allclose(read([write(value) for value in values]), values, rtol=1e-12)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["950 €", "1.250 €", "12,- €"], [950, 1250, 12]),
        (["1,250 kg", "2,257 KG", "3 kgs"], [1.25, 2.257, 3]),
        (["950", "1.250", "k.A.", "875", "2.100"], [950, 1250, 1100, 875, 2100]),
        (["5,5", "7,25 DR", "3 CR"], [5.5, -7.25, 3]),
        (["5,5 €", "- €", "3 €"], [5.5, 0, 3]),
        (["1.5", "2,5", "3"], [1.5, 2.5, 3]),
        (["3 m2", "45 m2", "7,5 m2"], [3, 45, 7.5]),
        (["<0,5", "2", "3,5"], [0.5, 2, 3.5]),
        (["1,5D+02", "2,0D-01", "3"], [150, 0.2, 3]),
        (["Rs.1200", "Rs.35,50", "Rs. 7"], [1200, 35.5, 7]),
        (["2,5", '"', "4"], [2.5, 2.5, 4]),
    ],
)
def test_cells_follow_the_decimal_comma_of_their_table(cells, expected):
    assert read(cells, {"sep": ";", "decimal": ","}) == expected


def test_an_amount_tells_the_mark_of_plain_numbers_and_a_doubt_is_asked():
    assert list(read_table("a;b\n1.250;3,50 €\n950;7 €\n".encode())["a"]) == [1250, 950]
    frame = pd.DataFrame({"y": [1, 2], "price": ["$1,250", "$950"], "mass": ["1,250 kg", "3 kg"]})
    assert list(prepare_table(frame, "y", "rank", ignore=["mass"]).features["price"]) == [1250, 950]
    with pytest.raises(InputError, match="1,250 kg may set off"):
        prepare_table(frame, "y", "rank")
    assert list(prepare_table(frame, "y", "rank", decimal=",").features["mass"]) == [1.25, 3]


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("{}%", "0.12"), ("{} kg", "500 g"), ("{} m", "3 m2"), ("${}", "€5"), ("{}", "1.2k"),
        ("${}k", "$950"), ("{}", "5 CR"), ("{}", "5-10"), ("{}", "10²"), ("{} mW", "5 MW"),
        ("{}", "1/2"), ("{}", "12 kg"),
    ],
)  # fmt: skip
def test_a_cell_on_another_scale_is_named_until_it_is_called_missing(usual, odd):
    cells = [odd, *map(usual.format, np.arange(11) + 0.5)]
    with pytest.raises(InputError, match=f"“a” holds .* “{odd.replace('$', '.')}”"):
        read(cells)
    assert read(cells, missing=[odd]) == [5.5, *np.arange(11) + 0.5]


@pytest.mark.parametrize(
    "words", [["City 1", "City 2"], ["1st", "2nd"], ["0", "1", "2", "3+"], ["A-1", "A-2"]]
)
def test_words_with_digits_are_categories(words):
    assert read(words * 6) == words * 6


@pytest.mark.parametrize(
    ("others", "code", "is_gap"),
    [
        ((4, 8), -999, True), ((0, 50_000), -9999, True), ((-30, 40), -99.9, True), ((18, 90), 999, True),
        ((1, 5), -9, True), ((20, 800), 999, False), ((-1200, 900), -999, False), ((18, 65), 99, False),
    ],
)  # fmt: skip
def test_a_code_far_outside_its_column_is_missing(others, code, is_gap):
    values = np.linspace(*others, 9)
    assert read([code, *values])[0] == (np.median(values) if is_gap else code)
    assert read([code, *values], missing="")[0] == code
    target = prepare_table(read_table(as_file([code, *values])), "a", "rank").target
    np.testing.assert_array_equal(target, values if is_gap else [code, *values])


def test_a_code_can_be_named():
    assert read([-1, 3, 4, 8], missing=-1) == read([-1, 3, 4, 8], missing=["-1"]) == [4, 3, 4, 8]
