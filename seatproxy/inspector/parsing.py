"""Turns a locator that is written in Python into its steps. The text is parsed, and never run."""

import ast
import os
import re
import warnings
from typing import Any

from ..client.app import App
from ..client.locator import Locator, steps_of
from ..errors import UsageError
from ..protocol.locators import Steps
from ..protocol.messages import MAX_REQUEST_BYTES

LONGEST = 10_000

_FIRST_CALLS = ("locator", "ref")
_LATER_CALLS = ("locator", "filter", "nth", "cell", "right_of", "left_of", "above", "below")
_PROPERTIES = ("first", "last")
_EXAMPLE = 'app.locator("button", "Save")'


def parse(app: App, source: str) -> Steps:
    """Return the steps of a locator's source, in which `app.` may be left out."""
    if len(source) > LONGEST:
        raise UsageError(f"A locator is at most {LONGEST:,} characters long.")
    try:
        with warnings.catch_warnings(action="ignore"):  # about "\d", which means what it would in a test
            return steps_of(_locator(app, ast.parse(source.strip(), mode="eval").body))
    except SyntaxError as error:
        raise UsageError(f"This is not Python: {error.msg}. Write it like {_EXAMPLE}.") from None
    except (RecursionError, MemoryError):
        raise UsageError("The locator is nested too deeply.") from None
    except re.error as error:
        raise UsageError(f"The pattern is faulty: {error}.") from None
    except (TypeError, ValueError, OverflowError) as error:
        raise UsageError(re.sub(r"^\w+Calls\.", "", str(error))) from None


def _locator(app: App, node: ast.expr) -> Locator:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("app"), name)):
            return _call(app, app, name, _FIRST_CALLS, node)
        case ast.Call(ast.Attribute(outer, name)):
            return _call(app, _locator(app, outer), name, _LATER_CALLS, node)
        case ast.Attribute(outer, name) if name in _PROPERTIES:
            holder = _locator(app, outer)
            return holder.first if name == "first" else holder.last
    raise UsageError(f"{ast.unparse(node):.80} is not a locator. Write it like {_EXAMPLE}.")


def _call(app: App, holder: App | Locator, name: str, allowed: tuple[str, ...], call: ast.Call) -> Locator:
    if name not in allowed:
        names = [f"{each}()" for each in allowed] + list(_PROPERTIES if allowed is _LATER_CALLS else ())
        raise UsageError(f"{name:.80}() is no part of a locator. Here it can have {', '.join(names)}.")
    arguments, keywords = _arguments(app, call)
    if isinstance(path := keywords.get("image"), str):
        _check_picture_file(path)
    locator: Locator = getattr(holder, name)(*arguments, **keywords)
    return locator


def _arguments(app: App, call: ast.Call) -> tuple[list[Any], dict[str, Any]]:
    keywords = {each.arg: _value(app, each.value) for each in call.keywords if each.arg}
    if len(keywords) < len(call.keywords):
        raise UsageError("Give each argument once, by its name.")
    return [_value(app, each) for each in call.args], keywords


def _value(app: App, node: ast.expr) -> Any:
    match node:
        case ast.Constant(str() | int() | None as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            return -number
        case ast.Call(ast.Attribute(ast.Name("re"), "compile")):
            arguments, keywords = _arguments(app, node)
            return re.compile(*arguments, **keywords)
        case ast.Attribute(ast.Name("re"), flag) if flag in re.RegexFlag.__members__:
            return re.RegexFlag[flag]
        case ast.BinOp(left, ast.BitOr(), right):
            return _value(app, left) | _value(app, right)
        case ast.Call() | ast.Attribute() if ast.unparse(node).removeprefix("app.").startswith(_FIRST_CALLS):
            return _locator(app, node)
    raise UsageError(
        f"{ast.unparse(node):.80} is not a plain value. Use a string in quotes, a whole number, True, False, "
        "a locator or re.compile()."
    )


def _check_picture_file(path: str) -> None:
    """Refuse a pipe, a device or a huge file, since the picture is read at each keystroke."""
    if not (os.path.isfile(path) and os.path.getsize(path) < MAX_REQUEST_BYTES):
        raise UsageError(f"{path!r:.200} is not a file of under {MAX_REQUEST_BYTES >> 20} MiB.")
