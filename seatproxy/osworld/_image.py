"""What a new guest's home holds: the folder `image`, and the Python packages that actions import."""

import functools
import importlib.util
import io
import tarfile
from pathlib import Path

_FOLDER = Path(__file__).with_name("image")
_USUAL_FOLDERS = ("Desktop", "Documents", "Downloads", "Music", "Pictures", "Public", "Templates", "Videos")
# Debian has no pyautogui, so the guest's Python gets a copy of ours. All of these are pure Python.
_PACKAGES = ("pyautogui", "pyscreeze", "pytweening", "pyperclip", "Xlib", "six")

PACKAGES_AT = ".local/lib/python"


@functools.cache
def archive() -> bytes:
    """Return it as a tar file. Each name at the top of `image` gets a dot in front."""
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w", dereference=True) as tar:
        for path in _FOLDER.iterdir():
            tar.add(path, f".{path.name}", filter=_with_mode)
        for name in _USUAL_FOLDERS:
            tar.add(_FOLDER, name, recursive=False, filter=_with_mode)
        for spec in filter(None, map(importlib.util.find_spec, _PACKAGES)):
            path = Path((spec.submodule_search_locations or [spec.origin or ""])[0])
            tar.add(path, f"{PACKAGES_AT}/{path.name}", filter=_with_mode)
    return file.getvalue()


def _with_mode(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """An installer does not keep the modes of a package's files."""
    entry.mode = 0o755 if entry.isdir() or entry.name.startswith(".local/bin/") else 0o644
    return entry
