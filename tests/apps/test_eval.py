"""`seatproxy eval` with each model's example agent, and on a Ray cluster that loses a node."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from seatproxy.linux import processes
from tests.fronts.agents import test_anthropic as claude
from tests.fronts.agents import test_openai as gpt
from tests.fronts.agents.conftest import api  # noqa: F401
from tests.fronts.eval.running import Run
from tests.support.leftovers import eventually

EXAMPLES = Path(__file__).parents[2] / "examples"

# The dashboard's process is left out: it calls clouds' metadata services, even with statistics off.
CLUSTER = """if True:
    import sys, ray._private.node, ray.cluster_utils
    ray._private.node.Node.start_api_server = lambda *_, **__: None
    cluster = ray.cluster_utils.Cluster()
    options = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 80 << 20}
    quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 300}
    cluster.add_node(include_dashboard=False, _system_config=quick, **options)
    second = cluster.add_node(**options)
    print(cluster.address, second.all_processes["raylet"][0].process.pid, flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
    cluster.shutdown()
"""

ACTORS = """if True:
    import sys, ray, echoes
    from seatproxy.gym import AppEnv, Task
    task = echoes.TASKS["right"]
    task = Task(task.instruction, task.command, reward=lambda home, app: float((home / "answer").exists()))
    ray.init(sys.argv[1])
    env = ray.remote(AppEnv).remote(task, size=(320, 200))
    assert ray.get(env.reset.remote())[0]["screenshot"].shape == (200, 320, 3)
    env.step.remote("pyautogui.press('enter')")
    assert ray.get(env.step.remote("DONE"))[1] == 1
"""

# What an autoscaler goes by: the processors of each actor that has no place.
DEMAND = """if True:
    import sys, time, ray
    from ray.autoscaler.v2.sdk import get_cluster_resource_state
    gcs = ray._raylet.GcsClient(address=sys.argv[1])
    while not (pending := get_cluster_resource_state(gcs).pending_resource_requests):
        time.sleep(0.1)
    print(sum(each.count * each.request.resources_bundle["CPU"] for each in pending))
"""


@pytest.mark.parametrize("vendor", ["anthropic", "openai"])
def test_an_example_agent_does_a_task_and_is_held_to_the_step_limit(vendor, api, tmp_path):  # noqa: F811
    def types(text):
        if vendor == "anthropic":
            return claude.turn(claude.member("type", text=text), claude.member("screenshot"))
        return gpt.call(actions=[gpt.action("type", text=text)])

    api.script += [types("r\n"), {"anthropic": claude, "openai": gpt}[vendor].DONE, *map(types, "abc")]
    run = Run(tmp_path)
    run.finish("--only=right", "--repeat=2", "-j1", "--max-steps=3", agent=EXAMPLES / f"{vendor}_agent.py")
    assert [(line["reward"], line["ended"]) for line in run.lines()] == [(1, "done"), (0, "step limit")]
    first, second, third, *_ = map(str, api.requests)
    assert "Type r" in first and "iVBOR" in second and third == first and not api.script


def private_ray(short_folder):
    """The environment of a cluster that keeps to loopback and to that folder."""
    mark = {"RAY_TMPDIR": short_folder, "HOME": short_folder, "RAY_USAGE_STATS_ENABLED": "0"}
    mark["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # it then takes 127.0.0.1, and looks for no route out
    return mark | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": os.urandom(32).hex()}


@pytest.mark.xdist_group("ray")
def test_a_node_is_killed_in_mid_run_and_each_episode_is_reported_once(tmp_path, monkeypatch):
    run = Run(tmp_path)
    with tempfile.TemporaryDirectory(prefix="ray") as short:
        for name, value in (private_ray(short) | {"BOARD": str(tmp_path)}).items():
            monkeypatch.setenv(name, value)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", CLUSTER], text=True, **pipes) as cluster:
            address, raylet = cluster.stdout.readline().split()
            only = "--only=waits", "--only=right", "--only=../wrong*"
            with run.start(f"--ray={address}", *only, "--repeat=2", "-j2") as driver:
                try:
                    assert eventually(lambda: [task for task, _ in run.started()].count("waits") == 2, 120)
                    (tmp_path / "echoes.py").rename(tmp_path / "away")  # no node needs the file
                    node = processes.families([int(raylet)])
                    assert sum(pids[0] in node for task, pids in run.started() if task == "waits") == 1
                    everything = processes.families([cluster.pid, *(pids[2] for _, pids in run.started())])
                    print("kill it", file=cluster.stdin, flush=True)
                    assert eventually(lambda: not processes.families(node))
                    run.go()
                    said = driver.communicate()
                finally:
                    driver.kill()
            assert driver.returncode == 0, said
            assert run.leaves_no_process()
            assert [task for task, _ in run.started()].count("waits") == 3
            (tmp_path / "away").rename(tmp_path / "echoes.py")
            subprocess.run([sys.executable, "-c", ACTORS, address], cwd=tmp_path, check=True)
            (more := tmp_path / "more").mkdir()
            (tmp_path / "go").unlink()
            with Run(more).start(f"--ray={address}", "--only=waits", "--repeat=2", "-j2") as driver:
                try:  # one processor is left, so the second episode must ask for another
                    assert (
                        float(subprocess.check_output([sys.executable, "-c", DEMAND, address], timeout=60))
                        == 1
                    )
                finally:
                    driver.terminate()
                assert "room for 1 of the 2" in driver.communicate()[1]
        assert eventually(lambda: not processes.families(everything))
    reported = sorted((line["task"][:5], line["repeat"], line["reward"]) for line in run.lines())
    rewards = ("../wr", 0), ("right", 1), ("waits", 1)
    assert reported == [(task, repeat, reward) for task, reward in rewards for repeat in (1, 2)]
    assert len(list(tmp_path.glob("results-traces/*/trace.html"))) == 2
