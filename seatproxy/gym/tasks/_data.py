"""Tasks in a database browser and a paint program."""

import contextlib
import io
import sqlite3
from pathlib import Path

from PIL import Image

from .._task import Task
from ._common import keys, read, write

_STOCK = [("apple", 3, 40), ("fig", 6, 0), ("pear", 4, 12), ("plum", 2, 0)]
_MOST_INSTRUCTIONS = 100_000  # of SQLite's: the table may have become a view without end


def _database() -> bytes:
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE stock (name TEXT, price INTEGER, count INTEGER)")
        database.executemany("INSERT INTO stock VALUES (?, ?, ?)", _STOCK)
        database.commit()
        return database.serialize()


def _stock(home: Path) -> list[tuple[str, int, int]]:
    with contextlib.closing(sqlite3.connect(home / "shop.db")) as database:
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MOST_INSTRUCTIONS)
        database.set_progress_handler(lambda: 1, _MOST_INSTRUCTIONS)
        return database.execute("SELECT * FROM stock ORDER BY name").fetchmany(len(_STOCK) + 1)


def _flag() -> Image.Image:
    """Draw a picture that looks different after any turn or flip."""
    image = Image.new("RGB", (240, 160), "white")
    image.paste("red", (0, 0, 120, 80))
    image.paste("blue", (0, 120, 240, 160))
    return image


def _png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _is_mirrored(home: Path) -> bool:
    saved = Image.open(io.BytesIO(read(home / "flag.png")), formats=["PNG"])
    wanted = _flag().transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    return saved.size == wanted.size and saved.convert("RGB").tobytes() == wanted.tobytes()


TASKS = {
    "sqlitebrowser-edit-cell": Task(
        "Raise the price of a pear to 5, and write the change to the database.",
        ["sqlitebrowser", "shop.db"],  # with --table, it says at some starts that the database is busy
        files={"shop.db": _database()},
        reward=lambda home, app: _stock(home) == [*_STOCK[:2], ("pear", 5, 12), _STOCK[3]],
        solution=[
            keys("alt+2"),
            "pyautogui.click(40, 250)",
            keys("right"),
            write("5\n"),
            keys("ctrl+s"),
            "DONE",
        ],
    ),
    "sqlitebrowser-delete-rows": Task(
        "Delete from the table stock every row whose count is 0, and write the change to the database.",
        ["sqlitebrowser", "shop.db"],
        files={"shop.db": _database()},
        reward=lambda home, app: _stock(home) == [row for row in _STOCK if row[2]],
        solution=[
            keys("alt+4"),
            "pyautogui.click(300, 250)",
            write("DELETE FROM stock WHERE count = 0;"),
            keys("ctrl+enter"),
            keys("ctrl+s"),
            "DONE",
        ],
    ),
    "mtpaint-mirror": Task(
        "Mirror the flag from left to right, and save it under the same name.",
        ["mtpaint", "flag.png"],
        files={"flag.png": _png(_flag()), ".mtpaint": "toolbar3 = false\n"},
        reward=lambda home, app: _is_mirrored(home),
        solution=[keys("ctrl+m"), keys("ctrl+s"), "DONE"],
    ),
}
