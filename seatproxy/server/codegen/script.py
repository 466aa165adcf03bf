"""Writes steps as Python source. Text from the app or the person only ever stands in a string literal."""

import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...protocol.locators import Cell, Nth, Query, Steps, Words
from .steps import App, Call, Center, Code, Locator, Secret, Step, Window, with_sizes

_WIDTH = 100
_FEWEST_IN_A_LOOP = 3
_INDENT = " " * 4
_SHORTEST_SECRET = 4  # to be looked for in other text


@dataclass(frozen=True)
class Opening:
    """The start of the test: its name, and the call that launches the app."""

    name: str
    launch: Call
    home: str | None = None
    """The folder that `tmp_path` stands for."""
    warnings: tuple[str, ...] = ()


def literal(text: str) -> str:
    if '"' in text and "'" not in text:
        return repr(text)
    return '"' + "".join('\\"' if each == '"' else repr(each)[1:-1] for each in text) + '"'


def locator(steps: Steps) -> str:
    return _Writer([], None).expression(Locator(steps))


def test_file(opening: Opening, steps: Sequence[Step]) -> str:
    writer = _Writer(steps, opening.home)
    body = []
    for _, alike in itertools.groupby(with_sizes(steps), key=lambda step: step.call):
        body += writer.lines(list(alike))
    options: dict[str, object] = {"home": Code("tmp_path")} if "tmp_path" in writer.needs else {}
    if "assert_screenshot" in writer.needs:  # only a real click moves the focus
        options["delivery"] = "seat"
    writer.forget_substitutes()
    body[:0] = writer.statement(replace(opening.launch, options=opening.launch.options | options), "app = ")
    fixtures = ["launch", *(each for each in ("tmp_path", "assert_screenshot") if each in writer.needs)]
    ours = ", ".join(each for each in ("Sandbox", "expect") if each in writer.needs)
    imports = [
        [f"import {each}" for each in ("os", "re") if each in writer.needs]
        + ["from pathlib import Path"] * ("Path" in writer.needs),
        [f"from seatproxy import {ours}"] * bool(ours),
    ]
    head = "\n\n".join("\n".join(block) for block in imports if block)
    function = "\n".join([f"def {opening.name}({', '.join(fixtures)}):", *body, ""])
    return f"{head}\n\n\n{function}" if head else function


def warnings(steps: Sequence[Step]) -> list[str]:
    writer = _Writer(steps, None)
    return [warning for step in steps if (warning := writer.warning(step))]


class _Writer:
    def __init__(self, steps: Sequence[Step], home: str | None) -> None:
        self.needs: set[str] = set()
        self._variables: dict[str, str] = {}  # by their text. A name that the person was told of stays
        for secret in (each for step in steps for each in _secrets(step)):
            stem = "PASSWORD" if secret.is_password else "HIDDEN_TEXT"
            number = 1 + sum(name.startswith(stem) for name in self._variables.values())
            self._variables.setdefault(secret.text, stem if number == 1 else f"{stem}_{number}")
        # The test's home is another folder each time.
        self._substitutes: dict[str, object] = {home: Call(None, "str", (Code("tmp_path"),))} if home else {}

    def forget_substitutes(self) -> None:
        self._substitutes.clear()

    def warning(self, step: Step) -> str:
        said = [step.warning]
        for secret in _secrets(step):
            what = (
                "A password was typed" if secret.is_password else "Text was typed that was not seen to show"
            )
            said.append(f"{what}, so it is left out. Set {self._variables[secret.text]} to run the test.")
        return " ".join(filter(None, said))

    def lines(self, alike: list[Step]) -> list[str]:
        """Return the source of consecutive steps that make the same call, as a loop if there are many."""
        comments = dict.fromkeys(each for step in alike for each in (self.warning(step), step.note))
        lines = [f"{_INDENT}# {line}" for each in comments for line in textwrap.wrap(each, _WIDTH - 6)]
        statement = self.statement(alike[0].call) if alike[0].call else []
        if len(alike) < _FEWEST_IN_A_LOOP or not statement:
            return lines + statement * len(alike)
        return [*lines, f"{_INDENT}for _ in range({len(alike)}):", *(_INDENT + line for line in statement)]

    def statement(self, call: Call, start: str = "") -> list[str]:
        """Return the lines of one call. A long one is broken up as a formatter would do it."""
        head, arguments = f"{_INDENT}{start}{self._callee(call)}(", self._arguments(call)
        together = ", ".join(arguments)
        if len(head) + len(together) < _WIDTH or not arguments:
            return [f"{head}{together})"]
        inner = (
            [together] if 2 * len(_INDENT) + len(together) <= _WIDTH else [f"{each}," for each in arguments]
        )
        return [head, *(f"{_INDENT * 2}{line}" for line in inner), f"{_INDENT})"]

    def expression(self, value: object) -> str:
        match value:
            case App():
                return "app"
            case Window():
                return (
                    "app.windows[0]" if value.is_first else f"app.wait_for_window({self._text(value.title)})"
                )
            case Locator():
                return ".".join(["app", *map(self._step, value.steps)])
            case Center():
                return f"*{self.expression(value.of)}.bounds().center"
            case Secret():
                self.needs.add("os")
                if len(value.text) >= _SHORTEST_SECRET and not value.was_on_show:  # the app may repeat it
                    self._substitutes[value.text] = value
                return f'os.environ["{self._variables[value.text]}"]'
            case Call():
                return f"{self._callee(value)}({', '.join(self._arguments(value))})"
            case Code():
                self.needs.add(re.split(r"\W", value.source)[0])
                return value.source
            case Words(flags=None):
                return self._text(value.source)
            case Words():
                self.needs.add("re")
                return f"re.compile({self._text(value.source)})"
            case str():
                return self._text(value)
            case tuple():
                return f"({', '.join(map(self.expression, value))})"
            case list():
                return f"[{', '.join(map(self.expression, value))}]"
        assert value is None or isinstance(value, int | float)
        return repr(value)

    def _callee(self, call: Call) -> str:
        if call.on is None:
            self.needs.add(call.name)
            return call.name
        return f"{self.expression(call.on)}.{call.name}"

    def _arguments(self, call: Call) -> list[str]:
        options = (f"{name}={self._option(name, value)}" for name, value in call.options.items())
        return [*map(self.expression, call.arguments), *options]

    def _option(self, name: str, value: object) -> str:
        return literal(str(value)) if name in ("role", "button", "modifiers") else self.expression(value)

    def _step(self, step: object) -> str:
        match step:
            case Nth(index=0):
                return "first"
            case Nth(index=-1):
                return "last"
            case Nth():
                return f"nth({step.index})"
            case Cell():
                return f"cell({step.row}, {self.expression(step.column)})"
        assert isinstance(step, Query)
        return f"locator({', '.join(self._arguments(Call(None, '', (), step.given())))})"

    def _text(self, text: str) -> str:
        if not (self._substitutes and text):
            return literal(text)
        pattern = "|".join(map(re.escape, sorted(self._substitutes, key=len, reverse=True)))
        return " + ".join(
            self.expression(self._substitutes[part]) if part in self._substitutes else literal(part)
            for part in filter(None, re.split(f"({pattern})", text))
        )


def _secrets(step: Step) -> Iterator[Secret]:
    return (each for each in (step.call.arguments if step.call else ()) if isinstance(each, Secret))
