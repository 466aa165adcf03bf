"""One session: its app, the elements that it has been given, and how they are found."""

import base64
import re
import uuid
from typing import Any

from ..client.app import App
from ..client.handles import client_of
from ..client.locator import Locator
from ..errors import UsageError
from ..protocol.elements import Element, FindElements
from ..protocol.locators import ROLES, Image, Nth, Query, Ref, Steps, Words
from ._capabilities import Timeouts
from ._errors import Failure, calling

ELEMENT_KEY = "element-6066-11e4-a52e-4f735466cecf"

_TRAITS = {
    **{trait: trait for trait in ("name", "description", "label", "placeholder", "text", "ocr", "id")},
    "accessibility id": "id",
    "accessibility-id": "id",
}
# Selenium's clients turn a name, an id and a class name into these.
_CSS_ATTRIBUTE = re.compile(r"""\*?\[([\w-]+)=(["'])(.*)\2\]""", re.DOTALL)
_CSS_PREFIXES = {"#": "id", ".": "class name", "": "tag name"}
_CSS_WORD = re.compile(r"([#.]?)((?:[\w-]|\\.)+)")
_ROLE_AND_NAME = re.compile(r"\[([\w ]+) \| (.*)\]", re.DOTALL)  # as AT-SPI prints a widget


class Session:
    def __init__(self, app: App, timeouts: Timeouts) -> None:
        self.app = app
        self.client = client_of(app)
        self.timeouts = timeouts
        self.pointer: tuple[float, float] | None = None
        """Where the last action moved the pointer to."""
        self.buttons: set[int] = set()
        """Those that actions hold down."""
        self._prefix = uuid.uuid4().hex[:8]  # so that another session's element is unknown here
        self._steps: dict[str, Steps] = {}

    def locator(self, element: str) -> Locator:
        return Locator(self.client, self._steps_of(element))

    def read(self, element: str, xpath: str | None = None) -> Element:
        """Return what the app tells now of the element, or of the first that the path leads to from it."""
        return self.client.call(FindElements(self._steps_of(element), xpath))[0]

    def find(self, using: str, value: str, inside: str | None, *, every: bool) -> list[dict[str, str]]:
        """Return a reference to the first match, or to every one."""
        seconds = self.timeouts.implicit / 1000
        with calling(UsageError, "invalid selector"):
            way = _way_to(*(_from_css(value) if using == "css selector" else (using, value)))
            steps = self._steps_of(inside) if inside else ()
            steps, xpath = (steps, way) if isinstance(way, str) else ((*steps, way), None)
            request = FindElements(steps, xpath, seconds, every, timeout=seconds + self.client.timeout)
            found = self.client.call(request)
        return [self._refer(each, (*steps, Nth(index))) for index, each in enumerate(found)]

    def _refer(self, element: Element, steps: Steps) -> dict[str, str]:
        """Return the element's reference. One that was found by sight is sought anew by those steps."""
        ref = element.attributes.get("ref")
        name = f"{self._prefix}-{ref or len(self._steps)}"
        self._steps[name] = (Ref(ref),) if ref else steps
        return {ELEMENT_KEY: name}

    def _steps_of(self, element: str) -> Steps:
        if element not in self._steps:
            raise Failure("no such element", f"This session has never given out the element {element!r:.80}.")
        return self._steps[element]


def _way_to(using: str, value: str) -> Query | str:
    """Return the query or the XPath that a strategy and its value stand for."""
    if using in _TRAITS:
        traits: dict[str, Any] = {_TRAITS[using]: Words(value)}
        return Query(**traits)
    match using:
        case "xpath":
            return value
        case "role":
            return Query(value)
        case "class name" if value in ROLES:
            return Query(value)
        case "class name" if both := _ROLE_AND_NAME.fullmatch(value):
            return f".//{_tag(both[1])}[@name={_literal(both[2])}]"
        case "class name" | "tag name":
            return f".//{_tag(value)}"
        case "link text":
            return Query("link", Words(value))
        case "partial link text":
            return Query("link", text=Words(value))
        case "-image":
            try:
                return Query(image=Image("the picture", base64.b64decode(value)))
            except ValueError:
                raise UsageError("A picture to find is a PNG file in base 64.") from None
    raise Failure(
        "invalid argument",
        f"{using!r:.80} is no strategy. Use xpath, role, class name, tag name, -image, {', '.join(_TRAITS)}.",
    )


def _from_css(selector: str) -> tuple[str, str]:
    if attribute := _CSS_ATTRIBUTE.fullmatch(selector):
        return attribute[1], _unescaped(attribute[3])
    if word := _CSS_WORD.fullmatch(selector):
        return _CSS_PREFIXES[word[1]], _unescaped(word[2])
    raise UsageError(f'An app has no CSS. Use XPath, or [name="..."], #id or .role, not {selector!r:.200}.')


def _unescaped(css: str) -> str:
    return re.sub(r"""\\([^\da-fA-F\w]|_)""", r"\1", css)


def _tag(role: str) -> str:
    if not re.fullmatch(r"[a-z_ ]+|\*", role):
        raise UsageError(
            f"{role!r:.80} is not a role. Use one of {', '.join(ROLES)}, or a tag of the source."
        )
    return role.replace(" ", "_")


def _literal(text: str) -> str:
    """Return the text as an XPath string, in which nothing can be escaped."""
    return "concat('" + "', \"'\", '".join(text.split("'")) + "', '')"
