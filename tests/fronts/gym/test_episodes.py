"""How an episode begins, goes on and ends."""

import functools
import json
import os
import pickle
import re
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from seatproxy import MissingProgram, UsageError
from seatproxy.gym import AppEnv, Task
from seatproxy.gym._home import write_files
from seatproxy.gym.tasks import TASKS
from seatproxy.linux import processes
from tests.fronts.trace.reading import steps
from tests.support.leftovers import eventually
from tests.support.pixels import find

SIZE = (320, 200)


def shell(instruction="Work in the shell.", **fields):
    fields = {"reward": lambda home, app: (home / "a.txt").read_text() == "hi\n", **fields}
    return Task(instruction, ["foot", "sh"], **fields)


def run(line):
    return f"pyautogui.write({line + chr(10)!r})"


def outcome(result):
    _, reward, terminated, truncated, info = result
    return reward, terminated, truncated, info["ended"]


def test_gymnasiums_checker_has_nothing_to_say():
    with AppEnv(shell("Écris 你好."), SIZE, render_mode="rgb_array") as env, warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        check_env(env)


@pytest.mark.parametrize(
    "vector",
    [gymnasium.vector.SyncVectorEnv, gymnasium.vector.AsyncVectorEnv],
    ids=lambda kind: kind.__name__,
)
def test_vector_environments_keep_each_task_apart_and_start_again(vector):
    instructions = ("Écris 你好.", "")
    envs = vector([functools.partial(AppEnv, shell(each), SIZE) for each in instructions])
    try:
        observations, _ = envs.reset(seed=1)
        assert observations["instruction"] == instructions
        assert observations in envs.observation_space
        infos = envs.step((run("echo hi > a.txt"), "nonsense"))[4]
        assert [bool(error) for error in infos["error"]] == [False, True]
        _, rewards, terminated, _, _ = envs.step(("DONE", "WAIT"))
        assert (list(rewards), list(terminated)) == ([1, 0], [True, False])
        assert not envs.step(envs.action_space.sample())[2].any()
    finally:
        envs.close()


def test_an_episode_that_is_prepared_ahead_is_used_only_if_it_is_sound_and_of_the_same_task():
    def terminals():
        """A terminal's child bears its name too, until it has become the shell."""
        named = {pid for pid in processes.families([os.getpid()]) if processes.name_of(pid) == "foot"}
        return {pid for pid in named if (found := processes.stat(pid)) and found.parent not in named}

    def prepared():
        assert eventually(lambda: len(terminals() - others) == 2)
        [pid] = terminals() - others - {env.app.pid}
        return pid

    others = terminals()
    with AppEnv(shell(), SIZE, prepare_next=True) as env:
        env.reset()
        env.step(run("echo no > a.txt"))
        ahead = prepared()
        env.reset()
        assert env.app.pid == ahead
        env.step(run("echo hi >> a.txt"))
        assert outcome(env.step("DONE"))[0] == 1
        env.reset()
        os.kill(ahead := prepared(), signal.SIGKILL)
        assert eventually(lambda: not processes.exists(ahead))
        env.reset()
        ahead = prepared()
        env.reset(options={"task": shell(files={"a.txt": "hi\n"})})
        assert ahead not in terminals()
        assert outcome(env.step("DONE"))[0] == 1
    assert terminals() <= others


def test_a_bad_action_does_nothing_at_all_and_the_episode_goes_on(probe_env, tmp_path):
    env, probe = probe_env("gtk3", lambda home, app: app.get_clipboard() == "é", tree=True, trace=tmp_path)
    observation, _ = env.reset()
    assert "Grüße" not in observation["tree"]
    x, y = find(observation["screenshot"], "pad").centre
    start = f"pyautogui.click({x}, {y}); pyperclip.copy('no'); pyautogui.write('no'); "
    click = {"type": "click", "x": x, "y": y}
    env.step("pyperclip.copy('é'); pyautogui.write('Grüße '); pyautogui.hotkey('ctrl', 'v')")
    probe.wait_for_text("Grüße é")
    probe.clear()
    for action, cause in [
        (start + "pyautogui.click(900, 5)", "outside the 900x640 screen"),
        (start + "pyautogui.write('\\x07')", "U\\+0007"),
        (start + f"open('{tmp_path}/ran', 'w')", "'open' is not defined"),
        ([click, {"type": "key", "key": "alt+Tab"}, {"type": "key", "key": "Entr"}], "no key named 'Entr'"),
        (json.dumps([click, {"type": "move", "x": 5, "y": 640}]), "outside"),
    ]:
        observation, reward, terminated, truncated, info = env.step(action)
        assert (reward, terminated, truncated) == (0, False, False)
        assert re.search(cause, info["error"])
    assert not [event for event in probe.events() if event["event"] != "key_up"]
    assert not (tmp_path / "ran").exists()
    assert "Grüße é" in observation["tree"]
    assert outcome(env.step("DONE")) == (1, True, False, "done")
    trace = (Path(info["trace"]) / "trace.jsonl").read_text()
    assert "900x640 screen" in trace and re.search(r'"reward": ?1.0', trace)
    taken = steps(Path(info["trace"]))
    turns = [step for step in taken if step["kind"] == "turn"]
    assert [bool(turn.get("error")) for turn in turns] == [False, *[True] * 5, False]
    assert turns[1]["details"]["sent"] == start + "pyautogui.click(900, 5)"
    assert [step["kind"] for step in taken[-3:]] == ["turn", "turn", "ended"], "a wait of ours is a step"


def test_only_done_or_a_clean_exit_earns_the_reward():
    with AppEnv(shell(files={"a.txt": "hi\n"}), SIZE, max_steps=1) as env:
        for action, expected in [
            ("DONE", (1, True, False, "done")),
            ("FAIL", (0, True, False, "fail")),
            ("pyautogui.press('a')", (0, False, True, "step limit")),
            (run("exit") + "; time.sleep(20)", (1, True, False, "exited")),
            (run("kill -SEGV $PPID") + "; time.sleep(20)", (0, True, False, "crashed")),
        ]:
            env.reset()
            assert outcome(result := env.step(action)) == expected
            assert result[0] in env.observation_space
        assert "Segmentation fault" in result[4]["error"]
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step("WAIT")


def test_an_agent_that_quits_through_the_app_is_scored():
    task = Task(
        "", ["mousepad", "a.txt"], files={"a.txt": ""}, reward=lambda home, app: (home / "a.txt").exists()
    )
    with AppEnv(task, SIZE) as env:
        env.reset()
        assert env.app.quit() == 0
        assert outcome(env.step("WAIT")) == (1, True, False, "exited")


def test_a_hung_app_ends_the_episode():
    with AppEnv(shell(files={"a.txt": "hi\n"}), SIZE, timeout=4) as env:
        env.reset()
        os.kill(env._episode.app.pid, signal.SIGSTOP)
        result = env.step("DONE")
    assert outcome(result) == (0, True, False, "hung")
    assert "is hung" in result[4]["error"]


@pytest.mark.parametrize(("victim", "action"), [("seat", "DONE"), ("sway", "FAIL"), ("dbus-daemon", "WAIT")])
def test_an_episode_whose_seat_fails_is_truncated_with_no_score(victim, action):
    with AppEnv(shell(files={"a.txt": "hi\n"}), SIZE, sandbox=False) as env:
        env.reset()
        seat = processes.stat(env.app.pid).parent
        family = {processes.name_of(pid): pid for pid in sorted(processes.families([seat]), reverse=True)}
        os.kill(pid := seat if victim == "seat" else family[victim], signal.SIGKILL)
        assert eventually(lambda: not processes.exists(pid))
        assert outcome(result := env.step(action)) == (0, False, True, "error")
        assert re.search("has ended|went away", result[4]["error"])
        env.reset()
        assert outcome(env.step("DONE")) == (1, True, False, "done")


def test_a_reward_that_fails_gives_no_score_unless_the_agent_quit_the_app_that_it_asks():
    with AppEnv(shell(), SIZE) as env:
        for reward, cause in [
            (lambda home, app: 1 / 0, "raised ZeroDivisionError"),
            (lambda home, app: None, "returned None"),
            (lambda home, app: float("nan"), "returned nan"),
        ]:
            env.reset(options={"task": shell(reward=reward)})
            assert outcome(result := env.step([run("true"), "DONE"])) == (0, False, True, "error")
            assert cause in result[4]["error"]
        env.reset(options={"task": shell(reward=lambda home, app: len(app.tree()))})
        assert outcome(env.step(run("exit") + "; time.sleep(20)")) == (0, True, False, "exited")
        env.reset(options={"task": shell(reward=lambda home, app: 1)})
        assert outcome(env.step([run("truncate -s 1G big"), "DONE"])) == (0, True, False, "done")


@pytest.mark.parametrize("content", [None, b"\x1f\x8b ruined"])
def test_a_built_in_task_whose_files_the_agent_removed_or_ruined_scores_0(content, tmp_path):
    for name, task in TASKS.items():
        (home := tmp_path / name).mkdir()
        write_files(home, {file: content for file in [*task.files, "desk.tar.gz"] if content})
        assert task.reward(home, None) == 0


def test_nothing_carries_over_and_the_app_is_confined(tmp_path):
    (answer := tmp_path / "answer").write_text("hi\n")
    seen = []

    def reward(home, app):
        seen.append(((home / "report").read_text(), app.get_clipboard()))
        return (home / "a.txt").exists()

    task = shell(files={"a.txt": "first", "in/empty/": ""}, reward=reward)
    look = run(f"cat a.txt b /tmp/b {answer} > report; ls in >> report; echo $HOME > {tmp_path}/home")
    with AppEnv(task, SIZE) as env:
        env.reset()
        env.step(run("echo x | tee a.txt b /tmp/b") + "; pyperclip.copy('x'); pyautogui.keyDown('shift')")
        home = env._episode._home
        env.reset()
        assert not home.parent.exists()
        env.step(look + "\n" + run(f"ln -sf {answer} a.txt"))
        _, score, _, _, info = env.step("DONE")
    assert seen == [("firstempty\n", "")]
    assert (score, info["error"]) == (0, None)
    assert not (tmp_path / "home").exists()


def test_a_killed_harness_leaves_no_home_and_a_pickled_task_runs_there():
    program = (
        "import pickle, sys, time; from seatproxy.gym import AppEnv; "
        "env = AppEnv(pickle.load(sys.stdin.buffer)); env.reset(); "
        "print(env.task.reward(None, None), env._episode._home, flush=True); time.sleep(60)"
    )
    score = 0.25
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as harness:
        harness.stdin.write(pickle.dumps(shell(reward=lambda home, app: score)))
        harness.stdin.flush()
        reward, home = harness.stdout.readline().split()
        assert float(reward) == score and os.path.isdir(home)
        harness.send_signal(signal.SIGKILL)
    assert eventually(lambda: not os.path.exists(os.path.dirname(home)))


def test_a_harness_killed_before_it_has_a_seat_leaves_no_home(tmp_path):
    program = (
        "import os; from seatproxy.client import warm_parent; from seatproxy.gym import AppEnv, Task; "
        "warm_parent.fork_seat = lambda *_: os.kill(os.getpid(), 9); "
        "AppEnv(Task('', ['foot'], files={'a': ''}, reward=print)).reset()"
    )
    assert subprocess.call([sys.executable, "-c", program], env=os.environ | {"TMPDIR": str(tmp_path)}) == -9
    assert not list(tmp_path.iterdir())


def test_a_missing_app_is_raised_by_reset():
    with pytest.raises(MissingProgram, match="no-such-app"):
        AppEnv(shell()).reset(options={"task": Task("", ["no-such-app"], reward=print)})


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: shell(files={"../a": ""}), "inside the home"),
        (lambda: shell(files={"/etc/a": ""}), "inside the home"),
        (lambda: shell(files={"a": 1}), "bytes or a string"),
        (lambda: shell(files={"a": "", "a/b": ""}), "both as a file and"),
        (lambda: shell(reward=1), "function"),
        (lambda: shell(options={"home": "/"}), "each episode sets it"),
        (lambda: Task("", "foot sh", reward=print), "list of strings"),
        (lambda: AppEnv("foot"), "must be a Task"),
        (lambda: AppEnv(shell(), (0, 10)), "size must be"),
        (lambda: AppEnv(shell(), max_steps=0), "max_steps"),
        (lambda: AppEnv(shell(), sandbx=False), "Did you mean sandbox"),
    ],
)
def test_a_bad_task_or_option_is_refused_at_once(make, cause):
    with pytest.raises(UsageError, match=cause):
        make()
