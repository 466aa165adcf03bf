"""What a reward is shown of the home that an app left."""

import os

import pytest

from seatproxy import Error
from seatproxy.gym import _home
from seatproxy.linux import directory


@pytest.fixture
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("episode") / "home"
    _home.write_files(home, {"a.txt": "é", "in/b.bin": b"\0", "empty/": ""})
    yield home
    directory.remove_tree(str(home.parent))
    assert not home.parent.exists()


def names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def test_files_keep_their_content_mode_and_time_and_no_longer_follow_the_app(home):
    (home / "a.txt").chmod(0o4751)
    os.utime(home / "a.txt", (5, 5))
    with _home.harmless_copy(home) as copy:
        (home / "a.txt").write_text("later")
        assert names(copy) == ["a.txt", "empty", "in", "in/b.bin"]
        status = (copy / "a.txt").stat()
        assert ((copy / "a.txt").read_text(), status.st_mode & 0o7777, status.st_mtime) == ("é", 0o751, 5)
    assert not copy.exists()


def test_only_links_that_stay_inside_are_kept_and_no_pipe(home, tmp_path):
    (outside := tmp_path / "answer").write_text("42")
    kept = {"relative": "in/../a.txt", "absolute": home / "a.txt", "chain": "relative"}
    dropped = {"out": outside, "folder": tmp_path, "up": "..", "by-way": "folder/answer", "loop": "loop"}
    dropped |= {"zeros": "/dev/zero", "nowhere": tmp_path / "new", "climbing": f"{home}/../..{outside}"}
    for name, target in (kept | dropped).items():
        (home / name).symlink_to(target)
    os.mkfifo(home / "pipe")
    with _home.harmless_copy(home) as copy:
        assert names(copy) == sorted(["a.txt", "empty", "in", "in/b.bin", *kept])
        assert {(copy / name).resolve() for name in kept} == {copy / "a.txt"}
    assert outside.read_text() == "42"


def test_a_sparse_terabyte_is_refused_unread(home):
    os.truncate(home / "a.txt", 1 << 40)
    with pytest.raises(Error, match="bytes in its home"), _home.harmless_copy(home):
        pass


def test_folders_nested_without_end_are_refused_and_still_removed(home):
    folder = os.open(home, os.O_RDONLY)
    for _ in range(1500):
        os.mkdir("d", dir_fd=folder)
        inner = os.open("d", os.O_RDONLY, dir_fd=folder)
        os.close(folder)
        folder = inner
    os.close(folder)
    with pytest.raises(Error, match="levels of folders"), _home.harmless_copy(home):
        pass
