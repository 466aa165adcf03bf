"""The one parser of the numbers that apps show, and the time limit on a locator's patterns."""

import random
import re
from decimal import Decimal

import pytest

from seatproxy.errors import UsageError
from seatproxy.protocol.locators import Words
from seatproxy.server.widgets import numbers, patterns


@pytest.mark.parametrize(
    ("text", "sign", "number"),
    [
        ("10000000", ".", "10000000"),
        ("9999999", ".", "9999999"),
        ("20260115", ".", "20260115"),
        ("1,000", ".", "1000"),
        ("1,234", ".", "1234"),
        ("1,234", ",", "1.234"),
        ("1.234,5", ",", "1234.5"),
        ("12,5", ",", "12.5"),
        ("12.5", ",", "12.5"),  # no group has one digit, so the other sign is meant
        ("0,125", ".", "0.125"),  # and no group starts with 0
        ("1\u202f234\u202f567,8", ",", "1234567.8"),
        ("1’234.5", ".", "1234.5"),
        ("12,34,567", ".", "1234567"),
        (" −.5 ", ".", "-0.5"),
        ("1e3", ".", "1000"),
    ],
)
def test_a_number_is_read_exactly(text, sign, number):
    assert numbers.parse(text, sign) == numbers.find(f"{text} px", sign) == Decimal(number)


@pytest.mark.parametrize("text", ["", ".", "-", "1.2.3", "1,23,4", "1 2", "nan", "inf", "1e1000", "1-2"])
def test_what_is_not_one_number_is_none(text):
    assert numbers.parse(text, ".") is None and numbers.find(text, ".") is None


def test_a_unit_is_allowed_only_in_what_an_app_shows():
    assert (numbers.parse("$12.50", "."), numbers.find("$12.50", ".")) == (None, Decimal("12.5"))


def test_a_number_is_written_without_groups_or_an_exponent():
    written = [numbers.write(*each) for each in ((12.5, ","), (1e7, "."), (1e-7, "."), (100.0, ","))]
    assert written == ["12,5", "10000000", "0.0000001", "100"]


def test_any_number_comes_back_however_it_is_written():
    chance = random.Random(20)
    for _ in range(1000):
        decimals = chance.randrange(5)
        exact = Decimal(chance.randrange(-(10**12), 10**12) // 10 ** chance.randrange(12)).scaleb(-decimals)
        sign, other = chance.sample(".,", 2)
        between = chance.choice(["", other, " ", "\u00a0", "'"])
        shown = f"{exact:,f}".translate({ord(","): between, ord("."): sign})
        assert numbers.parse(numbers.write(float(exact), sign), sign) == exact
        assert numbers.parse(shown, sign) == numbers.find(f"about {shown} mm", sign) == exact
        assert numbers.find(shown, numbers.sign_shown(shown, float(exact), other)) == exact


@pytest.mark.parametrize(
    ("env", "sign"),
    [
        ({}, "."),
        ({"LANG": "de_DE.UTF-8"}, ","),
        ({"LANG": "de_DE.UTF-8", "LC_NUMERIC": "en_US.UTF-8"}, "."),
        ({"LC_ALL": "fr_FR@euro", "LC_NUMERIC": "C"}, ","),
        ({"LC_ALL": "", "LANG": "de_CH.UTF-8"}, "."),
        ({"LANG": "no such/locale"}, "."),
    ],
)
def test_the_decimal_sign_is_that_of_the_locale(env, sign):
    assert numbers.decimal_sign(env) == sign


@pytest.mark.parametrize(
    ("shown", "value", "sign"),
    [("1,234", 1234, "."), ("1,234", 1.234, ","), ("1,234", None, "."), ("1e999", 1, ".")],
)
def test_a_widgets_own_value_tells_which_sign_it_writes(shown, value, sign):
    assert numbers.sign_shown(shown, value, ".") == sign


def test_only_the_noise_of_floats_is_no_difference():
    assert numbers.same(0.1 + 0.2, 0.3)
    assert not any(numbers.same(*pair) for pair in ((9999999, 10000000), (20260101, 20260115), (0, 1e-9)))


# Patterns


def words(wanted):
    return Words.of("name", wanted)


def test_a_string_is_the_whole_name_or_a_part_of_a_text_and_never_a_pattern():
    assert patterns.equal(words("a.c"), "a.c") and patterns.found_in(words("a.c"), "(a.c)")
    assert not patterns.equal(words("a.c"), "(a.c)") and not patterns.found_in(words("a.c"), "abc")


@pytest.mark.parametrize("flags", [0, re.IGNORECASE, re.MULTILINE, re.DOTALL, re.VERBOSE, re.ASCII])
def test_a_pattern_matches_as_in_python(flags):
    for source in ("^b$", "a.b", "A", r"^\w$", "a b # c", "", "(?i)É"):
        for text in ("a\nb", "é", "ab", ""):
            pattern = re.compile(source, flags)
            assert patterns.equal(words(pattern), text) == bool(pattern.search(text)), (source, text)


def test_a_pattern_that_backtracks_for_ever_is_refused(monkeypatch):
    monkeypatch.setattr(patterns, "_MOST_SECONDS", 0.01)
    with pytest.raises(UsageError, match="backtracks too much"):
        patterns.found_in(words(re.compile(r"^(a|aa|a{3})*\1b|(a|aa)+\d")), "a" * 60)
