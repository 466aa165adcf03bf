import json
import os
import pty
import re
import signal
from pathlib import Path
from urllib.parse import unquote

import pytest

from seatproxy import UsageError
from seatproxy.evaluation.results import Job, Result, Results
from tests.fronts.eval.echoes import ODD
from tests.fronts.eval.running import Run
from tests.support.leftovers import eventually
from tests.support.signals import send_to_a_side_thread

SETTINGS = {"agent": "mine.py:agent"}


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path)


def test_each_fate_gets_one_line_and_each_failure_a_link_and_errors_can_be_retried(run):
    only = [f"--only={name}" for name in ("r*", "dies", ODD, "no app")]
    table, said = run.finish(*only, "-j2", status=1)
    lines = {line["task"]: line for line in run.lines()}
    assert len(run.lines()) == 5 and "3 got no score" in said and "5/5" in said
    assert {task: (line["reward"], line["ended"]) for task, line in lines.items()} == {
        **{"right": (1, "done"), ODD: (0, "done")},
        **dict.fromkeys(["raises", "dies", "no app"], (0, "error")),
    }
    assert (lines["right"]["steps"], lines["right"]["trace"]) == (3, None)
    assert 'raise KeyError("my own words")' in lines["raises"]["error"]
    assert "status 7" in lines["dies"]["error"] and "no-such-program" in lines["no app"]["error"]
    assert re.search(r"^All +1/2 +0\.50$", table, re.MULTILINE) and "error: KeyError: 'my own words'" in table
    assert re.search(r"^raises +0/0 +- ", table, re.MULTILINE)
    assert "chatter" not in table and "\x1b" not in table + said
    pages = {Path(unquote(link)) for link in re.findall(r"file://(\S+)", table)}
    assert pages == {run.folder / lines[task]["trace"] / "trace.html" for task in (ODD, "raises")}
    assert {page.parent for page in pages if page.stat().st_size} == set(run.folder.glob("results-traces/*"))
    assert "my own words" in (run.folder / lines["raises"]["trace"] / "trace.jsonl").read_text()

    run.go()
    run.finish("--only=r*", "--retry-errors")
    assert [line["reward"] for line in run.lines() if line["task"] == "raises"] == [1]
    assert len(run.lines()) == len(run.started()) == 5 and run.leaves_no_process()


@pytest.mark.parametrize("ender", [signal.SIGINT, signal.SIGKILL], ids=["ctrl+c", "killed"])
def test_a_run_resumes_after_an_interruption_and_a_torn_line(run, ender):
    only = "--only=right", "--only=waits", "-j1"
    with run.start(*only) as process:
        assert eventually(lambda: len(run.started()) == 2, 60)
        send_to_a_side_thread(process.pid, ender)
    assert run.leaves_no_process()
    (first,) = run.lines()
    with run.results.open("a") as file:
        file.write(json.dumps(first | {"task": "waits"})[:-30])
    run.go()
    terminal, its_other_end = pty.openpty()
    table, _ = run.finish(*only, stderr=its_other_end)
    assert re.search(rb"after 1 from before +\[#+\] +1/1", os.read(terminal, 1 << 16))
    os.close(terminal), os.close(its_other_end)
    assert run.lines()[0] == first and [line["task"] for line in run.lines()] == ["right", "waits"]
    assert [task for task, _ in run.started()] == ["right", "waits", "waits"]
    assert re.search(r"All +2/2 +1\.00", table)
    assert not list(run.folder.glob("results-traces")) + list(run.folder.glob("seatproxy-*"))


def test_an_episode_in_which_the_temporary_folder_fills_gets_no_score(run):
    (run.folder / "small").mkdir()
    mount = 'export TMPDIR="$PWD/small"; mount -t tmpfs -o size=64m small small && exec "$@"'
    alone = ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else []), "sh", "-c", mount, "sh"]
    run.finish("--only=fills", "--only=right", "-j1", "--no-sandbox", before=alone, status=1)
    assert [(line["ended"], "is full" in line["error"]) for line in run.lines()] == [("error", True)] * 2


@pytest.mark.parametrize(
    ("agent", "edited"), [("mine.py", "mine.py"), ("mine", "mine.py"), ("mine", "echoes.py")]
)
def test_a_run_is_not_resumed_once_a_file_that_earned_a_score_has_changed(run, agent, edited):
    (run.folder / "mine.py").write_text("def agent(observation): return 'FAIL'\n")
    run.finish("--only=right", "--trace=none", agent=agent)
    before = run.lines()
    with open(run.folder / edited, "a") as file:
        file.write("better = True\n")
    _, said = run.finish("--only=right", "--repeat=2", agent=agent, status=1)
    assert re.search(rf"The file of {edited[:4]}\S* has changed", said) and run.lines() == before


def test_a_file_may_change_while_no_episode_has_a_score(tmp_path):
    with Results(tmp_path / "r.jsonl", settings := SETTINGS | {"agent_sha256": "1"}) as results:
        results.add(Result(task="a", repeat=1, ended="error", settings=settings), {})
    with Results(tmp_path / "r.jsonl", SETTINGS | {"agent_sha256": "2"}) as results:
        assert list(results.all) == [Job("a", 1)]


def test_an_agent_that_never_answers_runs_out_of_time(run):
    run.finish("--only=waits", "--timeout=0.3", "--trace=none")
    assert [(line["ended"], line["reward"], line["trace"]) for line in run.lines()] == [("timeout", 0, None)]


def test_an_agent_that_cannot_be_loaded_stops_the_run_and_scores_nothing(run):
    (run.folder / "broken.py").write_text("import no_such_library\n")
    _, said = run.finish("-j1", agent="broken.py", status=1)
    assert 'broken.py", line 1' in said and "no_such_library" in said and "in load" not in said
    assert run.lines() == []


@pytest.fixture
def line(tmp_path):
    with Results(tmp_path / "one.jsonl", SETTINGS) as results:
        results.add(Result(task="é", repeat=1, reward=1, ended="done", settings=SETTINGS), {})
    return results.path.read_bytes()


def test_a_file_cut_at_any_byte_loses_only_its_last_line(line, tmp_path):
    path, second = tmp_path / "cut.jsonl", line.replace(b'"repeat": 1', b'"repeat": 2')
    for end in [*(second[:length] for length in range(len(second))), second[:40] + bytes(99), bytes(9)]:
        path.write_bytes(line + end)
        with Results(path, SETTINGS):
            assert path.read_bytes() == (line + second if end == second[:-1] else line)


def test_a_file_that_is_not_this_runs_is_refused_and_left_alone(line, tmp_path):
    path = tmp_path / "other.jsonl"
    for content, cause in [
        (b"my notes", "Line 1 .* is no episode's result"),
        (line[:30] + b"\n" + line + line[:9], "Line 1 .* is no episode's result"),
        (line.strip() * 2, "Line 1 .* Extra data"),
        (line.replace(b'"reward": 1', b'"reward": NaN'), "finite number"),
        (line.replace(b'"reward": 1, ', b""), "has no 'reward'"),
        (line + line, "Line 2 .* a second time"),
        (line.replace(b'"version": 1', b'"version": 2'), "version 2. Upgrade"),
        (line.replace(b"mine.py", b"yours.py"), "whose agent was yours.py:agent, not mine.py:agent"),
    ]:
        path.write_bytes(content)
        with pytest.raises(UsageError, match=cause):
            Results(path, SETTINGS)
        assert path.read_bytes() == content
    with Results(tmp_path / "one.jsonl", SETTINGS), pytest.raises(UsageError, match="Another run is writing"):
        Results(tmp_path / "one.jsonl", SETTINGS)


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_line_of_version_1_opens_whole_also_as_an_editor_saves_it(newline, tmp_path):
    line = (
        '{"version": 1, "task": "a", "repeat": 2, "reward": 0.5, "ended": "done", "error": null, "steps": 4, '
        '"seconds": 3.086, "trace": "r-traces/a-2", "host": "vm", "settings": {"agent": "mine.py:agent"}}'
    )
    (tmp_path / "r.jsonl").write_text(
        line + "\n\n" + line.replace(": 2", ": 3"), encoding="utf-8-sig", newline=newline
    )
    with Results(tmp_path / "r.jsonl", SETTINGS) as results:
        result = results.all[Job("a", 2)]
    assert {name: getattr(result, name) for name in json.loads(line)} == json.loads(line)
