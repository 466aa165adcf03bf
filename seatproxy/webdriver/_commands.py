"""The commands of a session. Each takes the path's parts and the body's fields by their names."""

import base64
import contextlib
import functools
import inspect
import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, structs

from ..client.frame import Frame
from ..client.window import Window
from ..errors import AppExited, Error, NoMatch, NoWindow, Timeout, UsageError
from ..protocol.elements import ReadSource
from ..protocol.requests import Capture, Check, Perform
from ..protocol.windows import Describe
from . import _actions, _keys
from ._capabilities import Milliseconds, Timeouts
from ._errors import calling, unsupported
from ._session import ELEMENT_KEY, Session

F = TypeVar("F", bound=Callable[..., object])
Side = Annotated[float, Meta(ge=0, lt=2**31)]

COMMANDS: dict[tuple[str, str], Callable[..., object]] = {}
"""By their method, and their path after the session's."""

# What the specification has, and only a browser can do.
UNSUPPORTED = re.compile(
    r".*/session/[^/]+/(url|back|forward|refresh|print|window/(new|minimize)|frame(/parent)?|cookie.*|alert/.*|shadow/.*"
    r"|execute/async|element/[^/]+/(shadow|css/.*))"
)


def command(*routes: str) -> Callable[[F], F]:
    def register(function: F) -> F:
        for route in routes:
            method, path = route.split()
            COMMANDS[method, path] = function
        return function

    return register


# The session


@command("GET /timeouts")
def get_timeouts(session: Session) -> Timeouts:
    return session.timeouts


@command("POST /timeouts")
def set_timeouts(
    session: Session,
    implicit: Milliseconds | None = None,
    page_load: Milliseconds | None = None,
    script: Milliseconds | None = None,
) -> None:
    given = {"implicit": implicit, "page_load": page_load, "script": script}
    session.timeouts = structs.replace(session.timeouts, **{k: v for k, v in given.items() if v is not None})


@command("POST /timeouts/implicit_wait")
def set_implicit_wait(session: Session, ms: Milliseconds) -> None:
    session.timeouts.implicit = ms


@command("GET /source")
def source(session: Session) -> str:
    return session.client.call(ReadSource())


@command("GET /screenshot")
def screenshot(session: Session) -> str:
    return _encoded(session.app.capture())


@command("POST /actions")
def perform_actions(session: Session, actions: list[_actions.Source]) -> None:
    _actions.perform(session, actions)


@command("DELETE /actions")
def release_actions(session: Session) -> None:
    _actions.release(session)


@command("POST /appium/device/get_clipboard")
def get_clipboard(session: Session, content_type: str = "plaintext") -> str:
    session.app.capture()  # a copy that the last click set going is then done
    data = session.app.get_clipboard(type=_mime_type(content_type))
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


@command("POST /appium/device/set_clipboard")
def set_clipboard(session: Session, content: bytes, content_type: str = "plaintext") -> None:
    try:
        kind = _mime_type(content_type)
        session.app.set_clipboard(content if kind else content.decode(), type=kind)
    except UnicodeDecodeError:
        raise UsageError("Text for the clipboard is UTF-8, in base 64.") from None


@command("POST /execute/sync")
def execute(session: Session, script: str, args: list[Any]) -> object:
    """Run one of Appium's named scripts, or one with which Selenium's clients read an element."""
    match script.replace(" ", "")[:20], args:
        case "mobile:getClipboard", [] | [dict()]:
            return call(get_clipboard, session, *args or [{}])
        case "mobile:setClipboard", [dict(fields)]:
            return call(set_clipboard, session, fields)
        case start, [dict(element), str(name)] if start.startswith("/*getAttribute*/"):
            return attribute(session, element.get(ELEMENT_KEY, ""), name)
        case start, [dict(element)] if start.startswith("/*isDisplayed*/"):
            return is_displayed(session, element.get(ELEMENT_KEY, ""))
        case "returnwindow.name", []:  # by which they seek a window that no handle names
            return title(session)
    raise unsupported(f"The script {script!r:.80}")


# Windows


@command("GET /title")
def title(session: Session) -> str:
    return _active(session).title


@command("GET /window")
def window_handle(session: Session) -> str:
    return str(_active(session).id)


@command("GET /window/handles")
def window_handles(session: Session) -> list[str]:
    with contextlib.suppress(AppExited):
        return [str(window.id) for window in _windows(session)]
    return []


@command("POST /window")
def switch_to_window(session: Session, handle: str) -> None:
    if not (window := next((each for each in _windows(session) if str(each.id) == handle), None)):
        raise NoWindow(f"The app has no window with the handle {handle!r:.80}.")
    window.activate()


@command("DELETE /window")
def close_window(session: Session) -> list[str]:
    with contextlib.suppress(AppExited):
        _active(session).close()
    return window_handles(session)


@command("GET /window/rect")
def window_rect(session: Session) -> dict[str, int]:
    window = _active(session)
    places = session.client.call(Describe()).places
    return next(each for each in places if each.window_id == window.id).in_frame._asdict()


@command("POST /window/rect")
def set_window_rect(
    session: Session,
    x: float | None = None,
    y: float | None = None,
    width: Side | None = None,
    height: Side | None = None,
) -> dict[str, int]:
    now = window_rect(session)
    if x not in (None, now["x"]) or y not in (None, now["y"]):
        raise unsupported("Moving a window")
    if width is not None or height is not None:
        _active(session).restore()
        window = _active(session)
        window.resize(
            int(window.size[0] if width is None else width), int(window.size[1] if height is None else height)
        )
    return window_rect(session)


@command("POST /window/maximize")
def maximize(session: Session) -> dict[str, int]:
    _active(session).maximize()
    return window_rect(session)


@command("POST /window/fullscreen")
def fullscreen(session: Session) -> dict[str, int]:
    _active(session).fullscreen()
    return window_rect(session)


# Elements


@command("POST /element", "POST /element/{inside}/element")
def find_element(session: Session, using: str, value: str, inside: str | None = None) -> object:
    return session.find(using, value, inside, every=False)[0]


@command("POST /elements", "POST /element/{inside}/elements")
def find_elements(session: Session, using: str, value: str, inside: str | None = None) -> object:
    return session.find(using, value, inside, every=True)


@command("GET /element/active")
def active_element(session: Session) -> object:
    return find_element(session, "xpath", "(//*[@focused='true'])[last()]")


@command("POST /element/{element}/click")
def click(session: Session, element: str) -> None:
    with _interacting():
        session.locator(element).click()


@command("POST /element/{element}/clear")
def clear(session: Session, element: str) -> None:
    with calling(UsageError, "invalid element state"), calling(Timeout, "invalid element state"):
        session.locator(element).fill("")


@command("POST /element/{element}/value")
def send_keys(session: Session, element: str, text: str) -> None:
    """Type at the element's caret or, if it has yet to get the focus, after its text."""
    locator, keys = session.locator(element), list(_keys.typing(text))
    session.client.call(Check(keys))
    told = session.read(element).attributes
    with _interacting():
        if "ref" not in told:
            locator.click()
        elif told["role"] in ("textbox", "spinbutton") and told["focused"] == "false":
            locator.press("ctrl+End")  # as a field that gets the focus may select all its text
        elif told["role"] not in ("window", "dialog"):
            locator.focus()
    if keys:
        session.client.call(Perform(keys))


@command("GET /element/{element}/text")
def text(session: Session, element: str) -> str:
    """Return what it shows. For a control that the app draws itself, Appium's drivers give its name."""
    try:
        return session.locator(element).text()
    except Error:
        with contextlib.suppress(NoMatch, UsageError):
            drawn = "self::*[@role='group' and @name!='' and not(*) and not(@unread) and not(@cut)]"
            return session.read(element, drawn).attributes["name"]
        raise


@command("GET /element/{element}/attribute/{name}", "GET /element/{element}/property/{name}")
def attribute(session: Session, element: str, name: str) -> str | None:
    if name in ("displayed", "visible", "showing"):
        return str(is_displayed(session, element)).lower()
    told = session.read(element).attributes
    if name == "text" or ("cut" in told and name == ("value" if "value" in told else "name")):
        return text(session, element)
    return told.get("accessibility-id" if name == "id" else name)


@command("GET /element/{element}/name")
def tag_name(session: Session, element: str) -> str:
    return session.read(element).tag


@command("GET /element/{element}/computedrole")
def role(session: Session, element: str) -> str | None:
    return attribute(session, element, "role")


@command("GET /element/{element}/computedlabel")
def label(session: Session, element: str) -> str | None:
    return attribute(session, element, "name") or attribute(session, element, "label")


@command("GET /element/{element}/rect")
def rect(session: Session, element: str) -> dict[str, int]:
    told = session.read(element).attributes
    if "x" not in told:  # the app tells its place only once it is scrolled to
        return session.locator(element).bounds()._asdict()
    return {name: int(told[name]) for name in ("x", "y", "width", "height")}


@command("GET /element/{element}/enabled")
def is_enabled(session: Session, element: str) -> bool:
    return session.locator(element).is_enabled()


@command("GET /element/{element}/displayed")
def is_displayed(session: Session, element: str) -> bool:
    return session.locator(element).is_visible()


@command("GET /element/{element}/selected")
def is_selected(session: Session, element: str) -> bool:
    told = session.read(element).attributes
    return "true" in (told.get("checked"), told.get("selected"))


@command("GET /element/{element}/screenshot")
def element_screenshot(session: Session, element: str) -> str:
    return _encoded(session.locator(element).screenshot())


@contextlib.contextmanager
def _interacting() -> Iterator[None]:
    with calling(Timeout, "element not interactable"), calling(UsageError, "element not interactable"):
        yield


def _windows(session: Session) -> list[Window]:
    """Return the windows, with any that the last command opened and without any that it closed."""
    with contextlib.suppress(NoWindow):
        session.client.call(Capture(wait_for_window=False))
    return session.app.windows


def _active(session: Session) -> Window:
    if not (window := next((each for each in _windows(session) if each.active), None)):
        raise NoWindow("The app has no window.")
    return window


def _mime_type(content_type: str) -> str | None:
    """Return the type for one of Appium's. None is text."""
    kinds = {"plaintext": None, "url": "text/uri-list", "image": "image/png"}
    if content_type.lower() not in kinds:
        raise UsageError(f"contentType is one of {', '.join(kinds)}, not {content_type!r:.80}.")
    return kinds[content_type.lower()]


def _encoded(frame: Frame) -> str:
    return base64.b64encode(frame.png()).decode()


def call(function: Callable[..., object], session: Session, fields: dict[str, Any]) -> object:
    """Run a command with the fields that it takes, checked against its annotations."""
    return function(session, **structs.asdict(msgspec.convert(fields, _arguments_of(function))))


@functools.cache
def _arguments_of(function: Callable[..., object]) -> type[msgspec.Struct]:
    _, *parameters = inspect.signature(function).parameters.values()
    fields: list[Any] = [
        (each.name, each.annotation, *([] if each.default is each.empty else [each.default]))
        for each in parameters
    ]
    return msgspec.defstruct(function.__name__, fields, rename="camel")
