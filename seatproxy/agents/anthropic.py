"""Claude's computer tools, served by one app."""

import math
from collections.abc import Sequence
from typing import Literal, cast

from .. import actions
from ..actions import ButtonName
from ..client.app import App
from ..commands.screen import Screen
from ..errors import UsageError
from ..geometry import Rect
from ._extras import importing

with importing("anthropic"):
    from anthropic.tools import ToolError
    from anthropic.tools.computer import (
        BetaAbstractComputerToolset20260801,
        BetaComputerConfirmCallable,
        BetaComputerCursorPositionResult,
        BetaScreenshotResult,
        BetaToolConfigs,
    )
    from anthropic.tools.computer import BetaToolsetCallContext as Context
    from anthropic.types import beta

__all__ = ["ComputerTool", "ComputerToolset"]

_MAX_REPEAT = 1000
_MAX_SECONDS = 300
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


class ComputerToolset(BetaAbstractComputerToolset20260801):
    """Serves `computer_toolset_20260801` with one app. A call runs only if `confirm` returns True."""

    def __init__(
        self,
        app: App,
        *,
        confirm: BetaComputerConfirmCallable,
        configs: beta.BetaComputerToolsetConfigsParam | None = None,
        tool_configs: BetaToolConfigs | None = None,
    ) -> None:
        super().__init__(configs=configs, confirm=confirm, tool_configs=tool_configs)
        self._screen = Screen(app)

    @property
    def display_size(self) -> tuple[int, int]:
        """The size of the last screenshot."""
        return self._screen.scaling.image

    def close(self) -> None:
        """Let go of a button that the model left down. The app keeps running."""
        super().close()
        self._screen.release()

    def screenshot(self, context: Context, input: beta.BetaComputerScreenshotInput) -> BetaScreenshotResult:
        return BetaScreenshotResult(data=self._screen.screenshot())

    def zoom(self, context: Context, input: beta.BetaComputerZoomInput) -> BetaScreenshotResult:
        left, top, right, bottom = input.region
        return BetaScreenshotResult(data=self._screen.zoom(Rect(left, top, right - left, bottom - top)))

    def cursor_position(
        self, context: Context, input: beta.BetaComputerCursorPositionInput
    ) -> BetaComputerCursorPositionResult:
        x, y = self._screen.pointer
        return BetaComputerCursorPositionResult(x=x, y=y)

    def mouse_move(self, context: Context, input: beta.BetaComputerMouseMoveInput) -> None:
        self._screen.act(actions.Move(*self._point(input.coordinate)))

    def left_mouse_down(self, context: Context, input: beta.BetaComputerLeftMouseDownInput) -> None:
        self._screen.act(actions.Button("left", "down", *self._screen.pointer))

    def left_mouse_up(self, context: Context, input: beta.BetaComputerLeftMouseUpInput) -> None:
        self._screen.act(actions.Button("left", "up"))

    def left_click(self, context: Context, input: beta.BetaComputerLeftClickInput) -> None:
        self._click(input.coordinate, "left", 1, input.text)

    def middle_click(self, context: Context, input: beta.BetaComputerMiddleClickInput) -> None:
        self._click(input.coordinate, "middle", 1, input.text)

    def right_click(self, context: Context, input: beta.BetaComputerRightClickInput) -> None:
        self._click(input.coordinate, "right", 1, input.text)

    def double_click(self, context: Context, input: beta.BetaComputerDoubleClickInput) -> None:
        self._click(input.coordinate, "left", 2, input.text)

    def triple_click(self, context: Context, input: beta.BetaComputerTripleClickInput) -> None:
        self._click(input.coordinate, "left", 3, input.text)

    def left_click_drag(self, context: Context, input: beta.BetaComputerLeftClickDragInput) -> None:
        start, end = self._point(input.start_coordinate), self._point(input.coordinate)
        self._screen.act(actions.Drag(*start, *end, modifiers=input.text or ""))

    def scroll(self, context: Context, input: beta.BetaComputerScrollInput) -> None:
        amount = _within("scroll_amount", input.scroll_amount, 0, _MAX_REPEAT)
        dx, dy = (sign * amount for sign in _DIRECTIONS[input.scroll_direction])
        self._screen.act(actions.Scroll(*self._point(input.coordinate), dx, dy, input.text or ""))

    def key(self, context: Context, input: beta.BetaComputerKeyInput) -> None:
        repeat = 1 if input.repeat is None else _within("repeat", input.repeat, 1, _MAX_REPEAT)
        self._screen.act(*[actions.Key(input.text)] * repeat)

    def hold_key(self, context: Context, input: beta.BetaComputerHoldKeyInput) -> None:
        down, up = actions.Key(input.text, "down"), actions.Key(input.text, "up")
        self._screen.act(down, _wait(input.duration), up)

    def type(self, context: Context, input: beta.BetaComputerTypeInput) -> None:
        self._screen.act(actions.Text(input.text))

    def wait(self, context: Context, input: beta.BetaComputerWaitInput) -> None:
        self._screen.act(_wait(input.duration))

    def _click(self, at: Sequence[int] | None, button: ButtonName, count: int, held: str | None) -> None:
        self._screen.act(actions.Click(*self._point(at), button, count, held or ""))

    def _point(self, coordinate: Sequence[int] | None) -> tuple[int, int]:
        x, y = coordinate or self._screen.pointer
        return x, y


def _wait(duration: int) -> actions.Wait:
    return actions.Wait(_within("duration", duration, 0, _MAX_SECONDS))


def _within(name: str, value: int, least: int, most: int) -> int:
    """Check an argument's range. The seat would too, but by a name that the model does not know."""
    if not least <= value <= most:
        raise UsageError(f"{name} must be from {least} to {most}, not {value}.")
    return value


class ComputerTool:
    """Serves the older, single computer tool. `confirm` sees each action as a toolset's call."""

    def __init__(
        self,
        app: App,
        version: Literal["computer_20250124", "computer_20251124"],
        *,
        confirm: BetaComputerConfirmCallable,
    ) -> None:
        if version not in ("computer_20250124", "computer_20251124"):
            raise UsageError(f"version must be 'computer_20250124' or 'computer_20251124', not {version!r}.")
        self._version = version
        self._zooms = version == "computer_20251124"
        self._toolset = ComputerToolset(app, confirm=confirm, configs={"zoom": {"enabled": self._zooms}})

    def to_dict(self) -> beta.BetaToolUnionParam:
        """Return the entry for `tools`. Ask with each request, since it has the last screenshot's size."""
        width, height = self._toolset.display_size
        entry = {
            "type": self._version,
            "name": "computer",
            "display_width_px": width,
            "display_height_px": height,
        }
        return cast(beta.BetaToolUnionParam, entry | ({"enable_zoom": True} if self._zooms else {}))

    def tool_result(self, tool_use: beta.BetaToolUseBlock) -> beta.BetaToolResultBlockParam:
        """Carry out a call. Input is answered with a screenshot, and a failure with `is_error`."""
        if tool_use.name != "computer":
            raise UsageError(f"This is a call of {tool_use.name!r}. Pass only those named 'computer'.")
        result: beta.BetaToolResultBlockParam = {"type": "tool_result", "tool_use_id": tool_use.id}
        context, arguments = Context(tool_use=tool_use), dict(tool_use.input)
        action = str(arguments.pop("action", ""))
        if "key" in arguments:  # another name for the modifiers of a click
            arguments.setdefault("text", arguments.pop("key"))
        if isinstance(duration := arguments.get("duration"), float) and 0 < duration < math.inf:
            arguments["duration"] = math.ceil(duration)  # the toolset takes whole seconds only
        try:
            content = self._toolset.call(context, action, arguments)
        except ToolError as error:
            return {**result, "content": error.content, "is_error": True}
        if action not in ("screenshot", "zoom", "cursor_position"):
            try:
                content += self._toolset.call(context, "screenshot", {})
            except ToolError as error:  # the action did happen, and must not be tried again
                content.append({"type": "text", "text": f"No screenshot: {error}"})
        return {**result, "content": content}

    def close(self) -> None:
        """Let go of a button that the model left down. The app keeps running."""
        self._toolset.close()
