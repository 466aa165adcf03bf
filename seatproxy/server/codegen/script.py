"""Writes steps as Python source. Text from the app or the person only ever stands in a string literal."""

import itertools
import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...protocol.locators import Beside, Cell, Filter, Nth, Query, Steps, Words
from .masks import SHORTEST_SECRET, random_name_of
from .originals import Originals
from .steps import (
    App,
    Call,
    Center,
    Code,
    FilePath,
    Locator,
    Secret,
    Start,
    Step,
    Window,
    with_sizes,
    with_window_locators,
)

_WIDTH = 100
_FEWEST_IN_A_LOOP = 3
_INDENT = " " * 4
_TMP_PATH = Code("tmp_path")


@dataclass(frozen=True)
class Opening:
    """The start of the test: its name, and the call that launches the app."""

    name: str
    launch: Call
    temporary: tuple[str, ...] = ()
    """The folders that `tmp_path` stands for."""
    warnings: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    """The app's home and working folder while it was recorded."""
    originals: Originals = field(default_factory=lambda: Originals(None))
    app_data: str | None = None
    """Its XDG_DATA_HOME. None if it is confined: such an app must not lead the test to a file."""


def literal(text: str) -> str:
    if '"' in text and "'" not in text:
        return repr(text)
    return '"' + "".join('\\"' if each == '"' else repr(each)[1:-1] for each in text) + '"'


def locator(steps: Steps) -> str:
    return _Writer([]).expression(Locator(steps))


def test_file(opening: Opening, steps: Sequence[Step]) -> str:
    given = opening.launch.options
    sees_tmp_path = "sandbox" not in given or given.get("home", _TMP_PATH) == _TMP_PATH
    writer = _Writer(steps, opening.temporary, opening.originals if sees_tmp_path else None)
    command = writer.command(opening)
    body = []
    for _, alike in itertools.groupby(with_window_locators(with_sizes(steps)), key=lambda step: step.call):
        body += writer.lines(list(alike))
    options: dict[str, object] = (
        {"home": _TMP_PATH} if "tmp_path" in writer.needs and "home" not in given else {}
    )
    if "assert_screenshot" in writer.needs:  # only a real click moves the focus
        options["delivery"] = "seat"
    writer.forget_later_substitutes()
    body[:0] = writer.statement(
        replace(opening.launch, arguments=(command,), options=given | options), "app = "
    )
    fixtures = ["launch", *(each for each in ("tmp_path", "assert_screenshot") if each in writer.needs)]
    ours = ", ".join(each for each in ("Sandbox", "expect") if each in writer.needs)
    imports = [
        [f"import {each}" for each in ("os", "re", "shutil") if each in writer.needs]
        + ["from pathlib import Path"] * ("Path" in writer.needs),
        [f"from seatproxy import {ours}"] * bool(ours),
    ]
    head = "\n\n".join("\n".join(block) for block in imports if block)
    function = "\n".join([f"def {opening.name}({', '.join(fixtures)}):", *body, ""])
    return f"{head}\n\n\n{function}" if head else function


def warnings(steps: Sequence[Step]) -> list[str]:
    writer = _Writer(steps)
    return [warning for step in steps if (warning := writer.warning(step))]


class _Writer:
    def __init__(
        self, steps: Sequence[Step], temporary: Sequence[str] = (), originals: Originals | None = None
    ) -> None:
        """With `originals`, the test saves and changes files in `tmp_path`, and not where they were."""
        self._temporary, self._originals = temporary, originals
        self.needs: set[str] = set()
        self._variables: dict[str, str] = {}  # by their text. A name that the person was told of stays
        for secret in (each for step in steps for each in secrets_of(step)):
            stem = "PASSWORD" if secret.is_password else "HIDDEN_TEXT"
            number = 1 + sum(name.startswith(stem) for name in self._variables.values())
            self._variables.setdefault(secret.text, stem if number == 1 else f"{stem}_{number}")
        self._moved: dict[str, Code] = {}  # the files that the test saves in `tmp_path` instead
        self.forget_later_substitutes()

    def forget_later_substitutes(self) -> None:
        """Keep only the substitutes that hold from the start: those for the temporary folders."""
        self._substitutes: dict[str, object] = {}
        for folder in self._temporary:
            self._substitutes[folder] = Call(None, "str", (_TMP_PATH,))
            self._substitutes |= dict.fromkeys(random_name_of(folder), Code("tmp_path.name"))

    def command(self, opening: Opening) -> Code:
        """Return the app's command, with a copy in the place of each file that the app has changed."""
        (command,), cwd = opening.launch.arguments, opening.launch.options.get("cwd")
        assert isinstance(command, list)
        words = command[:1]
        for word in command[1:]:
            path = os.path.normpath(os.path.join(*opening.folders[-1:], word))
            is_relative = isinstance(cwd, Code) and not os.path.isabs(word)
            source = Code(f"{self.expression(cwd)} / {literal(word)}") if is_relative else None
            words.append(self._copy(path, source) or word)
        return Code(self.expression(words))

    def warning(self, step: Step) -> str:
        said = [step.warning]
        for secret in secrets_of(step):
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
            case Window() if value.place and value.title:
                return f"app.wait_for_window({self.expression(value.title)})"
            case Window():
                return f"app.windows[{value.place}]"
            case Locator():
                return ".".join([self.expression(value.window or App()), *map(self._step, value.steps)])
            case FilePath():
                return self.expression(self._file(value))
            case Center():
                return f"*{self.expression(value.of)}.bounds().center"
            case Secret():
                self.needs.add("os")
                if len(value.text) >= SHORTEST_SECRET and not value.was_on_show:  # the app may repeat it
                    self._substitutes[value.text] = value
                return f'os.environ["{self._variables[value.text]}"]'
            case Call():
                return f"{self._callee(value)}({', '.join(self._arguments(value))})"
            case Code():
                self.needs.add(re.split(r"\W", value.source)[0])
                return value.source
            case Start():  # a part of a secret or of a folder's path would not be known for one
                return self._text(value.with_whole(self._substitutes))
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

    def _file(self, file: FilePath) -> Code | str:
        """Return the path that the test uses. It saves in `tmp_path`, where no earlier file is."""
        for folder in self._temporary:
            if file.path.startswith(f"{folder}/"):
                return Code(f"tmp_path / {self._text(os.path.relpath(file.path, folder))}")
        if file.is_saved and self._originals:
            self._move(file.path)
        return self._copy(file.path) or self._moved.get(file.path, file.path)

    def _copy(self, path: str, source: Code | None = None) -> Code | None:
        """Return code that gives the test a copy of the file, if it would otherwise change the person's."""
        is_ours = path in self._moved or any(path.startswith(f"{each}/") for each in self._temporary)
        if is_ours or not (self._originals and os.path.isabs(path) and self._originals.has_changed(path)):
            return None
        if stored := self._originals.stored(path):
            self.needs.add("Path")
            source = Code(f"Path(__file__).parent / {self._text(stored)}")
        copy = Code(f"shutil.copy({source.source if source else self._text(path)}, tmp_path)")
        self.needs |= {"shutil", "tmp_path"}
        self._move(path)
        return copy

    def _move(self, path: str) -> None:
        self._moved[path] = moved = Code(f"tmp_path / {self._text(os.path.basename(path))}")
        self._substitutes[path] = Call(None, "str", (moved,))

    def _callee(self, call: Call) -> str:
        if call.on is None:
            self.needs.add(call.name)
            return call.name
        return f"{self.expression(call.on)}.{call.name}"

    def _arguments(self, call: Call) -> list[str]:
        options = (f"{name}={self._option(name, value)}" for name, value in call.options.items())
        given = call.arguments
        if call.name in ("type_text", "fill") and isinstance(typed := given[0], str):
            given = (self._copy(typed) or typed,)
        return [*map(self.expression, given), *options]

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
            case Filter(visible=True):
                return "filter(visible=True)"
            case Beside():
                return f"{step.side}({self.expression(Locator(step.anchor))})"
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


def secrets_of(step: Step) -> Iterator[Secret]:
    return (each for each in (step.call.arguments if step.call else ()) if isinstance(each, Secret))
