"""The statements of the test, and the rules by which a new one replaces those before it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeGuard

from ...protocol.locators import Steps, Words


class Locator(NamedTuple):
    steps: Steps
    window: Window | None = None  # the one that it is kept to


@dataclass(frozen=True)
class App:
    """Stands for the variable `app` in the test."""


@dataclass(frozen=True)
class Code:
    """Python source that is written as it is. It must never hold text from the app or the person."""

    source: str


class Start(Words, frozen=True):
    """The start of a text, which may be all of it."""

    whole: str = ""

    def with_whole(self, parts: Iterable[str]) -> str:
        """Return it, made longer if it ends in the middle of one of those parts."""
        length = len(self.source)
        found = (match for part in parts for match in re.finditer(re.escape(part), self.whole))
        return self.whole[: max([length, *(each.end() for each in found if each.start() < length)])]


class Window(NamedTuple):
    id: int
    title: Start | None  # if that tells it from the others
    place: int  # in `app.windows`
    size: tuple[int, int]  # in logical pixels


class FilePath(NamedTuple):
    path: str  # absolute
    is_saved: bool  # the app wrote it, and did not only open it


class Secret(NamedTuple):
    """Text that the test reads from its environment. It is kept only to be told from other text."""

    text: str
    is_password: bool  # False for other text that the app never showed
    was_on_show: bool = False  # the app showed the same text before it was typed


class Center(NamedTuple):
    """Stands for the x and y of a locator's centre, as two arguments."""

    of: Locator


@dataclass(frozen=True)
class Call:
    on: object  # None for a function
    name: str
    arguments: tuple[object, ...] = ()
    options: dict[str, object] = field(default_factory=dict)


class Hit(NamedTuple):
    """What a click or a hover landed on. It serves to join the steps through a menu into one."""

    depth: int  # 1 in a menu, 2 in its submenu
    role: str = ""  # empty if it was found by sight
    path: tuple[str, ...] = ()  # its name, after those of its menus if the toolkit tells them
    opens: bool = False


@dataclass(frozen=True)
class Step:
    call: Call | None = None
    note: str = ""  # a comment above it
    warning: str = ""  # a comment that the person is also told of
    hit: Hit | None = None
    field: object = None  # the text field that it clicks in or edits
    in_lines: bool = False  # it types into a text of several lines
    menus_open: bool = False  # whether a menu was open as it began
    needs_size_of: tuple[Window, ...] = ()  # the windows whose size its coordinates depend on
    asserts: bool = False
    reaches: Window | None = None  # it only brings that window to the front, where it is alone in the frame

    def does(self, name: str, *arguments: object) -> bool:
        return bool(self.call and self.call.name == name and arguments in ((), self.call.arguments))


def on_app(name: str, *arguments: object, **options: object) -> Call:
    return Call(App(), name, arguments, options)


def append(steps: list[Step], step: Step) -> None:
    """Add a step, and remove or merge the earlier ones that it makes needless."""
    if not step.call or (step.asserts and step.menus_open):
        return steps.append(step)
    if _close_menus(steps, step):
        return
    last, arguments = steps[-1] if steps else Step(), step.call.arguments
    if step.hit and step.hit.depth and step.hit.path and not step.hit.opens:
        step = _choice(steps, step, step.hit)
    elif step.does("fill") or step.does("set_value"):
        needless = _is_tab if _is_tab(last) else lambda each: step.field and each.field == step.field
        while steps and needless(steps[-1]):
            steps.pop()
    elif step.does("press_key") and last.call and last.call.name in ("fill", "set_value"):
        step = replace(step, call=Call(last.call.on, "press", arguments))
    elif step.does("type_text"):
        step = _with_earlier_lines(steps, step)
    steps.append(step)


def with_sizes(steps: Sequence[Step]) -> list[Step]:
    """Return the steps, with a resize before each that needs a window to have its recorded size."""
    sized: list[Step] = []
    sizes: dict[int, tuple[int, int]] = {}
    without_menu = 0  # the last place with no menu open, which a resize would close
    for step in steps:
        without_menu = without_menu if step.menus_open else len(sized)
        for window in step.needs_size_of:
            if sizes.get(window.id) != window.size:
                sizes[window.id] = window.size
                sized.insert(without_menu, Step(Call(window, "resize", window.size)))
                without_menu += 1
        sized.append(step)
    return sized


def with_window_locators(steps: Sequence[Step]) -> list[Step]:
    """Return the steps, with each change of window joined to the action after it, as `window.locator`."""
    joined: list[Step] = []
    for step in steps:
        window, call = joined[-1].reaches if joined else None, step.call
        if window and call and is_by_tree(call.on) and call.name != "drag_to":
            joined[-1] = replace(step, call=replace(call, on=call.on._replace(window=window)))
        else:
            joined.append(step)
    return joined


def is_by_tree(subject: object) -> TypeGuard[Locator]:
    return isinstance(subject, Locator) and not getattr(subject.steps[0], "by_sight", False)


def _close_menus(steps: list[Step], step: Step) -> bool:
    """Remove the steps that opened menus from which nothing was chosen.

    Return whether the new step only closed those menus, so that it is needless too.
    """
    escapes = step.does("press_key", "Escape")
    depth = step.hit.depth if step.hit else 0
    last_hit = steps[-1].hit if steps else None
    is_after_a_box = last_hit and last_hit.role == "combobox"  # in whose list keys may choose
    if (step.menus_open or is_after_a_box) and not (step.hit or escapes):
        return False
    if escapes and _is_held_open(steps):
        return False
    before = len(steps)
    while steps and (hit := steps[-1].hit) and hit.opens and hit.depth >= depth:
        is_harmless = hit.role in ("menu", "menuitem", "combobox") or steps[-1].does("hover")
        if not (is_harmless or (step.hit and step.hit.opens and step.menus_open)):
            break
        steps.pop()
    still_open = bool(steps and steps[-1].hit and steps[-1].hit.opens)
    return escapes and step.menus_open and len(steps) < before and not still_open


def _is_held_open(steps: list[Step]) -> bool:
    """Whether the open menu was opened for an assertion, so that the steps which opened it must stay."""
    last = next((each for each in reversed(steps) if each.call and not (each.hit and each.hit.opens)), Step())
    return last.asserts and last.menus_open


def _choice(steps: list[Step], step: Step, hit: Hit) -> Step:
    """Return one `menu` or `select_option` step for a chosen item, and remove the steps that led to it."""
    last = steps[-1] if steps else Step()
    if last.call and last.hit and last.hit.opens and (last.hit.role, hit.depth) == ("combobox", 1):
        return replace(
            steps.pop(),
            warning=last.warning or step.warning,
            call=Call(last.call.on, "select_option", hit.path[-1:]),
            hit=None,
            field=None,
        )
    if hit.role not in ("menu", "menuitem"):
        return step
    path, depth, is_whole, doubt = hit.path[-1:], hit.depth, len(hit.path) > 1, step.warning
    while depth and steps and (opener := steps[-1].hit) and opener.opens and opener.path:
        if not is_whole and opener.depth != depth - 1:
            break
        path, depth = (opener.path[-1], *path), opener.depth
        doubt = steps.pop().warning or doubt
    last = steps[-1] if steps else Step()
    is_whole &= not (depth and last.asserts)  # then it goes on from the menu that is open
    is_opened = (last.hit and last.hit.depth >= depth - 1) or (last.call and not last.hit)
    lost = "" if is_whole or not depth or is_opened else "It was not seen how this item's menu was opened."
    return Step(
        on_app("menu", *(hit.path if is_whole else path)), warning=doubt or lost, menus_open=bool(depth)
    )


def _is_tab(step: Step) -> bool:
    """Whether the step only presses Tab, which is needless before `fill`, as that takes the focus."""
    return any(step.does(name, key) for name in ("press", "press_key") for key in ("Tab", "shift+Tab"))


def _with_earlier_lines(steps: list[Step], step: Step) -> Step:
    """Join typed text with the lines that were typed just before it, and remove their steps."""
    assert step.call
    text, start = step.call.arguments[0], len(steps)
    while start and steps[start - 1].does("press_key", "Enter"):
        start -= 1
    earlier = steps[start - 1] if start else Step()
    if not (step.in_lines and earlier.in_lines and earlier.call and earlier.does("type_text")):
        return step
    if not (isinstance(text, str) and isinstance(first := earlier.call.arguments[0], str)):
        return step
    if step.warning or any(each.warning for each in steps[start:]):
        return step
    joined = first + "\n" * (len(steps) - start) + text
    del steps[start - 1 :]
    return replace(earlier, call=on_app("type_text", joined))
