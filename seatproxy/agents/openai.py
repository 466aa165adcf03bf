"""OpenAI's computer tool, served by one app."""

from collections.abc import Callable, Sequence

from .. import actions
from ..actions import Action, ButtonName
from ..client.app import App
from ..commands.screen import Screen
from ..errors import UsageError
from ._extras import importing

with importing("openai"):
    from openai.lib import computer
    from openai.lib.computer import ComputerActionInput
    from openai.types.responses.computer_action import Screenshot

__all__ = ["ComputerToolset"]

_PIXELS_PER_NOTCH = 100
_WAIT_SECONDS = 1


class ComputerToolset(computer.ComputerToolset):
    """Serves OpenAI's computer tool: `execute` answers one computer_call, and `run` is the whole loop.

    An action runs only if `confirm` returns True for it. That approves no pending safety check: only
    the `approve_safety_checks` of `execute` and `run` does.
    """

    def __init__(self, app: App, *, confirm: Callable[[ComputerActionInput], bool]) -> None:
        self._screen = Screen(app)
        super().__init__(_Driver(self._screen, confirm))

    @property
    def display_size(self) -> tuple[int, int]:
        """The size of the last screenshot, for the `computer_use_preview` tool's definition."""
        return self._screen.scaling.image


class _Driver:
    def __init__(self, screen: Screen, confirm: Callable[[ComputerActionInput], bool]) -> None:
        self._screen = screen
        self._confirm = confirm

    def screenshot(self) -> computer.Screenshot:
        self._ask(Screenshot(type="screenshot"))
        url = f"data:image/png;base64,{self._screen.screenshot()}"
        return {"type": "computer_screenshot", "image_url": url}

    def _perform(self, action: ComputerActionInput) -> None:
        steps = _translate(action)
        self._ask(action)
        self._screen.act(*steps)

    click = double_click = drag = keypress = move = scroll = type = wait = _perform

    def _ask(self, action: ComputerActionInput) -> None:
        if self._confirm(action) is not True:
            raise computer.ComputerUseError(
                f"confirm did not return True, so the {action.type} was not done."
            )


def _translate(action: ComputerActionInput) -> list[Action]:
    keys = _chord(getattr(action, "keys", None) or [])
    match action.type:
        case "click":
            button: ButtonName = "middle" if action.button == "wheel" else action.button
            return [actions.Click(action.x, action.y, button, modifiers=keys)]
        case "double_click":
            return [actions.Click(action.x, action.y, count=2, modifiers=keys)]
        case "scroll":
            dx, dy = _notches(action.scroll_x), _notches(action.scroll_y)
            return [actions.Scroll(action.x, action.y, dx, dy, keys)]
        case "move":
            move = actions.Move(action.x, action.y)
            return [actions.Key(keys, "down"), move, actions.Key(keys, "up")] if keys else [move]
        case "drag":
            if len(action.path) < 2:
                raise UsageError(f"A drag needs a path of two points or more, not {len(action.path)}.")
            return [actions.DragAlong([(point.x, point.y) for point in action.path], modifiers=keys)]
        case "keypress":
            return [actions.Key(keys)]
        case "type":
            return [actions.Text(action.text)]
        case _:
            return [actions.Wait(_WAIT_SECONDS)]


def _chord(keys: Sequence[str]) -> str:
    """Join keys into a combination. The model names keycaps, so its "A" is not the capital."""
    return "+".join(key.lower() if len(key) == 1 else key for key in keys)


def _notches(pixels: int) -> int:
    """Convert a distance in pixels to notches of the wheel. Any distance is at least one."""
    notches = max(1, round(abs(pixels) / _PIXELS_PER_NOTCH)) if pixels else 0
    return notches if pixels > 0 else -notches
