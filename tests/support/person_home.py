"""Fills a made-up person's home, and tells what a launch did to it."""

import os


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def files_of(folder):
    """The content of each file in it, but for those that seatproxy keeps."""
    names = (os.path.relpath(path, folder) for path in folder.rglob("*") if path.is_file())
    return {name: (folder / name).read_bytes() for name in names if "share/seatproxy/" not in name}
