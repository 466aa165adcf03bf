"""Works out which calls a piece of an agent's Python would make. Nothing of it is ever executed.

It knows what agents write round their calls: imports, variables, arithmetic, `for`, `if` and `with`.
Values are plain data of a bounded size, and the only functions are the ones that it is given.
"""

import ast
import contextlib
import difflib
import functools
import inspect
import operator
import textwrap
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import UsageError

MAX_LENGTH = 65_536
_MAX_OPERATIONS = 200_000
_MAX_NUMBER = 1e12
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: lambda left, right: operator.mod(*_numbers(left, right)),  # a string's would format
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@dataclass(frozen=True)
class Module:
    name: str
    members: Mapping[str, Any]
    ignored_settings: frozenset[str] = frozenset()

    def member(self, name: str) -> Any:
        if name not in self.members:
            near = difflib.get_close_matches(name[:40], self.members, 1, 0.7)
            guess = f" Did you mean {near[0]}?" if near else ""
            raise UsageError(f"{self.name}.{name:.40} is not available.{guess}")
        return self.members[name]


@dataclass(frozen=True)
class _Absent:
    """A module that was imported, but is not available."""

    name: str


def _parse(code: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # of "\d" in a string, for one
            return ast.parse(textwrap.dedent(code) if code.lstrip("\r\n")[:1].isspace() else code)
    except SyntaxError as error:
        raise UsageError(f"Line {error.lineno or 1} is not valid Python: {error.msg}.") from None
    except (ValueError, RecursionError, MemoryError) as error:
        cause = error if isinstance(error, ValueError) else "it is nested too deeply"
        raise UsageError(f"This is not valid Python: {cause}.") from None


class Interpreter:
    """Calls the modules' functions as the code would. The modules count as imported already."""

    def __init__(self, modules: Mapping[str, Module]) -> None:
        self._line = 1
        self._modules = modules
        self._names: dict[str, Any] = {"__name__": "__main__", **_BUILTINS, **modules}
        self._operations = 0

    def read(self, code: str) -> None:
        """Go through one piece of code. All pieces share the variables, and one limit on the work."""
        program = _parse(code)
        try:
            self._run_all(program.body)
        except UsageError as error:
            raise type(error)(f"Line {self._line}: {error}") from None
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
            raise UsageError(f"Line {self._line}: {type(error).__name__}: {error!s:.200}.") from None

    def _run_all(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._line = statement.lineno
            self._spend(1)
            self._run(statement)

    def _run(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant(str())):
                pass
            case ast.Expr(ast.Call() as call):
                self._value(call)
            case ast.Import(names):  # agents import out of habit, so only the use of a module is refused
                self._names |= {
                    each.asname or each.name: self._modules.get(each.name, _Absent(each.name))
                    for each in names
                }
            case ast.ImportFrom(str(name), [ast.alias("*")], 0):
                self._names |= self._module(name).members
            case ast.ImportFrom(str(name), names, 0):
                self._names |= {
                    each.asname or each.name: self._module(name).member(each.name) for each in names
                }
            case ast.Assign(targets, value):
                result = self._value(value)
                for target in targets:
                    self._assign(target, result)
            case ast.AugAssign(ast.Name(name) as target, operation, value):
                self._assign(target, self._value(ast.BinOp(ast.Name(name), operation, value)))
            case ast.For(target, items, body, []):
                for item in self._value(items):
                    self._assign(target, item)
                    self._run_all(body)
            case ast.If(condition, body, otherwise):
                self._run_all(body if self._value(condition) else otherwise)
            case ast.Try(body, _, otherwise, at_last):  # a fault in it makes the whole action bad
                self._run_all([*body, *otherwise, *at_last])
            case ast.With(items, body) if not any(item.optional_vars for item in items):
                with contextlib.ExitStack() as entered:
                    for item in items:
                        entered.enter_context(self._value(item.context_expr))
                    self._run_all(body)
            case _:
                raise _unsupported(statement)

    def _assign(self, target: ast.expr, value: Any) -> None:
        self._spend(1)
        match target:
            case ast.Name(name):
                self._names[name] = value
            case ast.Tuple(parts) | ast.List(parts):
                for part, item in zip(parts, value, strict=True):
                    self._assign(part, item)
            case ast.Attribute(owner, name) if name in getattr(self._value(owner), "ignored_settings", ()):
                pass
            case _:
                raise _unsupported(target)

    def _value(self, node: ast.expr) -> Any:
        value = self._evaluate(node)
        self._spend(1 + _length(value) // (100 if isinstance(value, str) else 10))
        if isinstance(value, int | float) and not abs(value) <= _MAX_NUMBER:
            raise UsageError("A number is too large.")
        return value

    def _evaluate(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(None | str() | int() | float() as value):
                return value
            case ast.Name(name):
                if name not in self._names:
                    raise UsageError(f"{name!r:.40} is not defined. An action may call {self._known}.")
                found = self._names[name]
                return self._module(found.name) if isinstance(found, _Absent) else found
            case ast.Tuple(items) | ast.List(items):
                return self._values(items)
            case ast.Attribute(owner, name):
                found = self._value(owner)
                if isinstance(found, Module):
                    return found.member(name)
                if isinstance(found, str) and name in _OF_A_STRING:
                    return functools.partial(_OF_A_STRING[name], found)
                if name in getattr(found, "_fields", ()):
                    return getattr(found, name)
            case ast.Subscript(items, index):
                return self._value(items)[self._value(index)]
            case ast.Slice(start, stop, step):
                return slice(*(part and self._value(part) for part in (start, stop, step)))
            case ast.Compare(left, [operation], [right]) if type(operation) in _OPERATORS:
                return _OPERATORS[type(operation)](_plain(self._value(left)), _plain(self._value(right)))
            case ast.UnaryOp(operation, operand) if type(operation) in _OPERATORS:
                return _OPERATORS[type(operation)](self._value(operand))
            case ast.BinOp(left, operation, right) if type(operation) in _OPERATORS:
                return _operate(_OPERATORS[type(operation)], self._value(left), self._value(right))
            case ast.JoinedStr(parts):
                return "".join(self._values(parts))
            case ast.FormattedValue(inner, -1, None):
                return _as_text(self._value(inner))
            case ast.Call(function, arguments, keywords) if all(each.arg for each in keywords):
                called = self._value(function)
                if callable(called):
                    named = {str(each.arg): self._value(each.value) for each in keywords}
                    return _call(ast.unparse(function), called, self._values(arguments), named)
        raise _unsupported(node)

    def _values(self, nodes: list[ast.expr]) -> list[Any]:
        values: list[Any] = []
        for node in nodes:
            values += self._value(node.value) if isinstance(node, ast.Starred) else [self._value(node)]
        return values

    def _module(self, name: str) -> Module:
        if name not in self._modules:
            raise UsageError(f"{name:.40} cannot be imported. An action may call {self._known}.")
        return self._modules[name]

    @property
    def _known(self) -> str:
        return "only the functions of " + ", ".join(self._modules)

    def _spend(self, operations: int) -> None:
        self._operations += operations
        if self._operations > _MAX_OPERATIONS:
            raise UsageError("The code does too much for one action. Split it up.")


def _call(name: str, function: Callable[..., Any], arguments: list[Any], named: dict[str, Any]) -> Any:
    try:
        return function(*arguments, **named)
    except TypeError:
        try:
            inspect.signature(function).bind(*arguments, **named)
        except TypeError as error:
            raise UsageError(f"{name:.60}(): {error!s:.100}.") from None
        raise


def _operate(operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    if operation is operator.mul:
        for items, times in (left, right), (right, left):
            if isinstance(times, int):
                _check_length(_length(items) * times)
    return operation(left, right)


def _length(value: Any) -> int:
    return _check_length(len(value) if isinstance(value, str | list | tuple | range) else 0)


def _check_length(length: int) -> int:
    if length > MAX_LENGTH:
        raise UsageError(f"A string, list or range is longer than {MAX_LENGTH:,}.")
    return length


def _plain(value: Any) -> str | float:
    """Return a number or a string, and refuse the rest: nested lists can take for ever to go through."""
    if not isinstance(value, str | int | float):
        raise UsageError("Only a number or a string can be compared, or made into text.")
    return value


def _as_text(value: Any) -> str:
    return str(_plain(value))


def _numbers(*values: Any) -> tuple[float, ...]:
    if not all(isinstance(value, int | float) for value in values):
        raise UsageError("%, min() and max() take only numbers.")
    return values


def _zip(*lists: Any) -> list[tuple[Any, ...]]:
    _check_length(sum(map(len, lists)))
    return list(zip(*lists, strict=False))


def _join(between: str, parts: Any) -> str:
    _check_length(sum(len(part) + len(between) for part in parts) - len(between))
    return between.join(parts)


def _unsupported(node: ast.AST) -> UsageError:
    shown = ast.unparse(node).partition("\n")[0]
    return UsageError(
        f"`{shown:.60}` is not supported. An action is calls such as pyautogui.click(10, 20), with "
        "variables, arithmetic, for and if at most; or a JSON list of actions; or WAIT, DONE or FAIL."
    )


_BUILTINS: dict[str, Callable[..., Any]] = {
    "range": lambda *numbers: range(*numbers),
    "len": lambda items: len(items),
    "int": lambda number: int(number),
    "round": lambda number: round(number),
    "float": lambda number: float(number),
    "abs": lambda number: abs(number),
    "min": lambda *numbers: min(_numbers(*numbers)),
    "max": lambda *numbers: max(_numbers(*numbers)),
    "str": _as_text,
    "list": lambda items: list(items),
    "reversed": lambda items: list(reversed(items)),
    "enumerate": lambda items, start=0: list(enumerate(items, start)),
    "zip": _zip,
    "print": lambda *_, **__: None,
}
_OF_A_STRING: dict[str, Callable[..., Any]] = {
    "join": _join,
    "strip": lambda text: text.strip(),
    **{name: getattr(str, name) for name in ("split", "splitlines", "lower", "upper")},
}
