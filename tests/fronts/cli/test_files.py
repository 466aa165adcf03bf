"""Files that decide what is clicked are bounded, private and regular. Files that are written are private."""

import json
import os
import stat

import pytest

from seatproxy import UsageError
from seatproxy.actions import Scroll, Text
from seatproxy.cli import files, formats

GOOD = '{"schema_version": 1, "actions": [{"type": "text", "text": "é"}]}'


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "a.json").touch(0o600)
    return path


def test_a_batch_comes_from_a_file_or_standard_input(shell, seat):
    seat.start_typing()
    file = shell.batch_file({"type": "text", "text": "a"}, {"type": "key", "key": "Enter"})
    assert shell.ok("batch", file)["delivered"] == 2
    assert shell.ok("batch", "-", stdin=GOOD.encode())["delivered"] == 1
    seat.probe.wait_for_text("a\né")


def test_a_closed_standard_input_is_refused(shell):
    assert "Could not read" in shell.refused("batch", "-", prefix=["sh", "-c", 'exec "$@" <&-', "sh"])


def test_a_batch_does_not_drop_the_guard_of_a_file_written_for_act(shell, seat):
    file = shell.batch_file({"type": "key", "key": "a"}, observation_id="1")
    assert "only `seatproxy act` checks" in shell.refused("batch", file)
    assert seat.probe.events() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_save_it(path, encoding):
    path.write_bytes(GOOD.replace(", ", ",\r\n\t").encode(encoding))
    assert formats.read_batch(str(path)).actions == [Text("é")]


def test_a_whole_number_may_be_written_with_a_point(path):
    path.write_text(
        '{"schema_version": 1.0, "actions": [{"type": "scroll", "x": 1e300, "y": 2.5, "dy": 3.0}]}'
    )
    assert formats.read_batch(str(path)).actions == [Scroll(1e300, 2.5, dy=3)]


@pytest.mark.parametrize(
    ("contents", "reason"),
    [
        ("", "Not valid JSON at line 1, column 1"),
        (GOOD.replace("}]", "},\n]"), "Not valid JSON at line"),
        ("[]", '"schema_version": 1'),
        (GOOD.replace("1", "2"), "must be the number 1, not 2"),
        (GOOD.replace("1", '"1"'), "must be the number 1, not '1'"),
        (GOOD.replace('"actions"', '"steps"'), "unknown field `steps`"),
        (GOOD.replace('"é"', "5"), "Expected `str`, got `int` at `actions[0].text`"),
        (GOOD.replace('"é"', '"a", "text": "b"'), "the field 'text' twice"),
        (GOOD.replace("é", "\udce9"), "Save the file as UTF-8"),
        ("[" * 100_000, "recursion"),
        (GOOD + " " * files.MAX_BYTES, "over the limit of 1 MiB"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_bad_file_is_refused_by_name_and_cause(path, contents, reason):
    path.write_bytes(contents.encode(errors="surrogateescape"))
    with pytest.raises(UsageError) as refusal:
        formats.read_batch(str(path))
    assert str(path) in str(refusal.value)
    assert reason in str(refusal.value)


@pytest.mark.parametrize("read", [formats.read_batch, formats.read_observation])
@pytest.mark.parametrize(
    ("make", "cure"),
    [
        (lambda new, good: new.symlink_to(good), "symbolic link. Name the file itself"),
        (lambda new, _: os.mkfifo(new), "not a regular file. Name one"),
        (lambda new, _: new.mkdir(), "not a regular file. Name one"),
        (lambda new, good: good.rename(new).chmod(0o620), "chmod go-w"),
        (lambda new, good: good.rename(new).chmod(0o602), "chmod go-w"),
        (lambda *_: None, "No such file"),
    ],
    ids=["symlink", "fifo", "folder", "group", "world", "missing"],
)
def test_only_a_regular_file_that_nobody_else_can_write_is_read(path, read, make, cure):
    path.write_text(GOOD)
    make(new := path.with_name("new.json"), path)
    with pytest.raises(UsageError, match=cure):
        read(str(new))


def test_another_users_file_is_refused(path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: path.stat().st_uid + 1)
    with pytest.raises(UsageError, match="belongs to another user"):
        formats.read_batch(str(path))


def test_observe_writes_two_private_files_even_over_public_ones(shell):
    picture, observation = shell.home / "public.png", shell.home / "public.json"
    picture.touch()
    picture.chmod(0o666)
    printed = shell.ok("observe", "--seat", "probe", "--screenshot", picture, "--output", observation)
    assert json.loads(observation.read_text()) == printed
    assert printed["schema_version"] == 1
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert {stat.S_IMODE(each.stat().st_mode) for each in (picture, observation)} == {0o600}


@pytest.mark.parametrize("output", ["missing/o.json", "link.json"])
def test_a_failed_observe_leaves_the_folder_as_it_was(shell, tmp_path, output):
    (tmp_path / "a.png").write_text("older")
    (tmp_path / "link.json").symlink_to("other")
    (tmp_path / "other").write_text("kept")
    assert output in shell.refused(
        "observe", "--screenshot", tmp_path / "a.png", "--output", tmp_path / output
    )
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {
        "a.png": "older",
        "link.json": "kept",
        "other": "kept",
    }
