"""Tasks in a file manager, in terminals and in Git's own window."""

import gzip
import hashlib
import io
import tarfile
import zlib
from pathlib import Path

from .._task import Task
from ._common import holds_exactly, keys, read, write

_PAPERS = {"invoice.txt": "Total: 120\n", "notes.txt": "Call the bank.\n"}
_DESK = {f"Desk/{name}": text for name, text in _PAPERS.items()}
_BACKUP = "#!/bin/sh\ncp -r Desk Desk.old\n"
_SHELL = ["bash", "--norc"]


def _is_executable(home: Path) -> bool:
    script = home / "backup.sh"
    return read(script) == _BACKUP.encode() and script.stat().st_mode & 0o122 == 0o100


def _archives_the_desk(home: Path) -> bool:
    if not (packed := read(home / "desk.tar.gz", gzip.open)):
        return False
    with tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as archive:
        files = {
            Path(member.name).name: file.read(1000).decode(errors="replace")
            for member in archive
            if member.isfile() and (file := archive.extractfile(member))
        }
    return files == _PAPERS and holds_exactly(home / "Desk", _PAPERS)


def _repository() -> tuple[dict[str, bytes | str], str]:
    """Return the files of a Git repository with one empty commit on main, and that commit's id."""
    files: dict[str, bytes | str] = {".git/HEAD": "ref: refs/heads/main\n"}

    def store(kind: str, body: str) -> str:
        data = f"{kind} {len(body)}\0{body}".encode()
        name = hashlib.sha1(data, usedforsecurity=False).hexdigest()
        files[f".git/objects/{name[:2]}/{name[2:]}"] = zlib.compress(data)
        return name

    person = "Ada <ada@example.org> 1700000000 +0000"
    commit = store("commit", f"tree {store('tree', '')}\nauthor {person}\ncommitter {person}\n\nStart\n")
    config = "[user]\nname = Ada\nemail = ada@example.org\n"
    return files | {".git/refs/heads/main": f"{commit}\n", ".gitconfig": config}, commit


_REPOSITORY, _COMMIT = _repository()


def _is_on_a_new_branch(home: Path) -> bool:
    """Whether fix-login is checked out. Git is not run, as it obeys the repository's own settings."""
    branches = {"main": f"{_COMMIT}\n", "fix-login": f"{_COMMIT}\n"}
    return read(home / ".git/HEAD") == b"ref: refs/heads/fix-login\n" and holds_exactly(
        home / ".git/refs/heads", branches
    )


TASKS = {
    "thunar-rename": Task(
        "Rename notes.txt to todo.txt.",
        ["thunar", "Desk"],
        files=_DESK,
        reward=lambda home, app: holds_exactly(
            home / "Desk", {"invoice.txt": _PAPERS["invoice.txt"], "todo.txt": _PAPERS["notes.txt"]}
        ),
        solution=[keys("end"), keys("f2"), write("todo\n"), "DONE"],
    ),
    "thunar-move": Task(
        "Move invoice.txt into the folder Paid.",
        ["thunar", "Desk"],
        files={**_DESK, "Desk/Paid/": ""},
        reward=lambda home, app: holds_exactly(
            home / "Desk", {"Paid/invoice.txt": _PAPERS["invoice.txt"], "notes.txt": _PAPERS["notes.txt"]}
        ),
        solution=["pyautogui.moveTo(314, 162)\npyautogui.dragTo(220, 162, duration=0.5)", "DONE"],
    ),
    "thunar-new-folder": Task(
        "Make a folder named Receipts here, and inside it another named 2024.",
        ["thunar", "Desk"],
        files=_DESK,
        reward=lambda home, app: (
            (home / "Desk/Receipts/2024").is_dir() and holds_exactly(home / "Desk", _PAPERS)
        ),
        solution=[
            keys("ctrl+shift+n"),
            write("Receipts\n"),
            keys("enter"),
            keys("ctrl+shift+n"),
            write("2024\n"),
            "DONE",
        ],
    ),
    "foot-make-executable": Task(
        "Let the owner run backup.sh as a program. Nobody else may be able to write to it.",
        ["foot", *_SHELL],
        files={"backup.sh": _BACKUP},
        reward=lambda home, app: _is_executable(home),
        solution=[write("chmod 744 backup.sh\n"), "DONE"],
    ),
    "xterm-archive": Task(
        "Pack the folder Desk into desk.tar.gz, here in the home folder. Keep the originals.",
        ["xterm", "-fa", "Monospace", "-e", *_SHELL],
        files=_DESK,
        reward=lambda home, app: _archives_the_desk(home),
        solution=[write("tar czf desk.tar.gz Desk\n"), "DONE"],
    ),
    "git-gui-branch": Task(
        "Create a branch named fix-login from main, and switch to it.",
        ["git", "gui"],
        files=_REPOSITORY,
        reward=lambda home, app: _is_on_a_new_branch(home),
        solution=[keys("ctrl+n"), write("fix-login\n"), "DONE"],
    ),
}
