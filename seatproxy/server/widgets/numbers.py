"""Reads and writes numbers as the app does. All that differs between locales here is the decimal sign.

Any of the usual signs may part the digits into groups, as long as the groups have their usual lengths.
"""

import functools
import math
import re
from collections.abc import Mapping
from decimal import Decimal

_MINUS = str.maketrans("−", "-")
_SPACES = " \u00a0\u202f'’"
_CANDIDATE = re.compile(rf"[-+]?(?:\d|[.,](?=\d))(?:[.,]?\d|[{_SPACES}]\d{{3}}(?!\d))*(?:[eE][-+]?\d+)?")


def decimal_sign(env: Mapping[str, str]) -> str:
    """Return the decimal sign of the locale that the environment asks for."""
    return _sign_of(next(filter(None, map(env.get, ("LC_ALL", "LC_NUMERIC", "LANG"))), "C"))


def sign_shown(shown: str, value: float | None, expected: str) -> str:
    """Return the decimal sign with which a widget writes its value, for an app need not follow its locale."""
    for sign in (expected, _other(expected)):
        if value is not None and (number := _find(shown, sign)) is not None:
            last_digit = float(f"1e{number.as_tuple().exponent}")
            if abs(float(number) - value) <= last_digit / 2 < math.inf:
                return sign
    return expected


def parse(text: str, sign: str) -> Decimal | None:
    """Return the number that the whole text is. If it is none with that decimal sign, the other is tried."""
    number = _parse(text, sign)
    return _parse(text, _other(sign)) if number is None else number


def find(text: str, sign: str) -> Decimal | None:
    """Return the number in a text that has just one, such as "12 px"."""
    number = _find(text, sign)
    return _find(text, _other(sign)) if number is None else number


def unit(text: str) -> str:
    """Return what stands beside the number in a text such as "12 px"."""
    return _CANDIDATE.sub("", text.translate(_MINUS)).strip()


def write(value: float, sign: str) -> str:
    """Return the number as a person would type it: with that decimal sign, no groups and no exponent."""
    return f"{Decimal(repr(value)).normalize():f}".replace(".", sign)


def same(one: float, other: float) -> bool:
    """Return whether they are equal, but for the noise that adding up steps leaves in a float."""
    return math.isclose(one, other, rel_tol=1e-14, abs_tol=1e-12)


def _find(text: str, sign: str) -> Decimal | None:
    found = _CANDIDATE.findall(text.translate(_MINUS))
    return _parse(found[0], sign) if len(found) == 1 else None


def _parse(text: str, sign: str) -> Decimal | None:
    """Return the number that the whole text is with exactly that decimal sign, or None."""
    between = f"[{_other(sign)}{_SPACES}]"
    whole = rf"\d*|[1-9]\d{{0,2}}(?:{between}\d{{2,3}})*{between}\d{{3}}"  # India has groups of two
    form = rf"([-+]?)({whole})(?:[{sign}](\d*))?([eE][-+]?\d{{1,3}})?"
    if not (parts := re.fullmatch(form, text.strip().translate(_MINUS))) or not (parts[2] or parts[3]):
        return None
    return Decimal(f"{parts[1]}{re.sub(between, '', parts[2]) or 0}.{parts[3] or ''}{parts[4] or ''}")


def _other(sign: str) -> str:
    return "," if sign == "." else "."


@functools.cache
def _sign_of(locale: str) -> str:
    if locale.partition(".")[0] in ("C", "POSIX"):
        return "."
    import babel.numbers  # only now, as it is slow to load

    try:
        return "," if babel.numbers.get_decimal_symbol(locale.partition("@")[0]) == "," else "."
    except (ValueError, babel.UnknownLocaleError):
        return "."
