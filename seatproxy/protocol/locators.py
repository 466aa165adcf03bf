"""A locator as it crosses to the server: a row of steps, which each request follows anew."""

import re
from typing import Literal, Self

from msgspec import Struct, structs

from ..errors import UsageError

ROLES = """
alert button canvas cell checkbox columnheader combobox dialog document group heading img link list listbox
listitem menu menubar menuitem progressbar radio row rowheader scrollbar separator slider spinbutton
status switch tab table tablist terminal text textbox toolbar tooltip tree treeitem window
""".split()  # noqa: SIM905


class Words(Struct, frozen=True):
    """A string or, if it has flags, a regular expression."""

    source: str
    flags: int | None = None

    @classmethod
    def of(cls, what: str, words: object) -> Self:
        if isinstance(words, str):
            return cls(words)
        if isinstance(words, re.Pattern) and isinstance(words.pattern, str):
            return cls(words.pattern, words.flags)
        raise UsageError(f"{what} must be a string or a compiled pattern, not {words!r:.80}.")

    @property
    def value(self) -> str | re.Pattern[str]:
        return self.source if self.flags is None else re.compile(self.source, self.flags)

    def __repr__(self) -> str:
        return f"{self.value!r:.200}"


class Image(Struct, frozen=True):
    """The content of a picture file, which the seat may be unable to open."""

    name: str
    data: bytes

    def __repr__(self) -> str:
        return f"{self.name!r:.200}"


class Query(Struct, tag=True, frozen=True):
    """A search inside what is found so far."""

    role: str | None = None
    name: Words | None = None
    text: Words | None = None
    label: Words | None = None
    id: Words | None = None
    description: Words | None = None
    ocr: Words | None = None
    image: Image | None = None
    placeholder: Words | None = None

    def __post_init__(self) -> None:
        if not self.given():
            raise UsageError(f"A locator needs at least one of {', '.join(self.__struct_fields__)}.")
        if self.by_sight and len(self.given()) > 1:
            raise UsageError(
                "ocr= and image= each stand alone. To look inside a widget, chain: "
                "app.locator('toolbar').locator(image='bold.png')."
            )
        if self.role is not None and self.role not in ROLES:
            raise UsageError(f"{self.role!r:.80} is not a role. The roles are {', '.join(ROLES)}.")

    @property
    def by_sight(self) -> bool:
        return bool(self.ocr or self.image)

    def given(self) -> dict[str, object]:
        return {name: value for name, value in structs.asdict(self).items() if value is not None}

    def __str__(self) -> str:
        return f"locator({', '.join(f'{name}={value!r}' for name, value in self.given().items())})"


class Ref(Struct, tag=True, frozen=True):
    ref: str

    def __post_init__(self) -> None:
        if not (isinstance(self.ref, str) and re.fullmatch(r"e[1-9][0-9]{0,8}", self.ref)):
            raise UsageError(f"{self.ref!r:.80} is not a ref. A ref, such as 'e12', comes from the tree.")

    def __str__(self) -> str:
        return f"ref({self.ref!r})"


class Nth(Struct, tag=True, frozen=True):
    index: int

    def __post_init__(self) -> None:
        if not isinstance(self.index, int):
            raise UsageError(f"index must be a whole number, not {self.index!r:.80}.")

    def __str__(self) -> str:
        return f"nth({self.index})"


class Filter(Struct, tag=True, frozen=True):
    visible: bool | None = None
    has_text: Words | None = None
    has: "Steps | None" = None

    def __post_init__(self) -> None:
        if self.visible is None and self.has_text is None and not self.has:
            raise UsageError("filter needs visible, has_text or has.")

    def __str__(self) -> str:
        plain = {"visible": self.visible, "has_text": self.has_text}
        given = [f"{name}={value!r}" for name, value in plain.items() if value is not None]
        given += [f"has={spell(self.has)}"] if self.has else []
        return f"filter({', '.join(given)})"


Side = Literal["right_of", "left_of", "above", "below"]


class Beside(Struct, tag=True, frozen=True):
    """Of the matches so far, the nearest on one side of another locator's only match."""

    side: Side
    anchor: "Steps"

    def __str__(self) -> str:
        return f"{self.side}({spell(self.anchor)})"


class InWindow(Struct, tag=True, frozen=True):
    """Keeps the search to one window, active or not. It can only be the first step."""

    id: int
    title: str

    def __str__(self) -> str:
        return f"window({self.title!r:.200})"


class Cell(Struct, tag=True, frozen=True):
    row: int
    column: int | str

    def __post_init__(self) -> None:
        numbers = [self.row] if isinstance(self.column, str) else [self.row, self.column]
        if not all(type(number) is int and 0 <= number < 1 << 31 for number in numbers):
            raise UsageError(
                f"{self} is no cell. Rows and columns count from 0, and a column may be given by its header."
            )

    def __str__(self) -> str:
        return f"cell({self.row!r:.80}, {self.column!r:.200})"


Step = Query | Ref | Nth | Filter | Cell | Beside | InWindow
Steps = tuple[Step, ...]


def split_window(steps: Steps) -> tuple[InWindow | None, Steps]:
    """Return the window that the locator is kept to, and its other steps."""
    return (steps[0], steps[1:]) if isinstance(steps[0], InWindow) else (None, steps)


def spell(steps: Steps) -> str:
    """Return the locator as it was written."""
    return ".".join(map(str, steps))
