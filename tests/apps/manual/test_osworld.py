"""docs/osworld.md, with OSWorld's own DesktopEnv and tasks of our own."""

import json
from pathlib import Path

import pytest

from tests.apps.manual.pages import covers
from tests.apps.osworld import checkout

LOOP = """
import time

def run(env, task, pause):
    env.reset(task)
    time.sleep(6000)
    env.step("pyautogui.write('plum\\\\n')", pause)
    return env.evaluate()
"""
RUNNER = """
import json, sys, lib_run_single
from desktop_env.desktop_env import DesktopEnv

env = DesktopEnv(provider_name="vmware", path_to_vm="none.vmx", require_a11y_tree=False)
task = json.load(open("evaluation_examples/examples/libreoffice_calc/price.json"))
print("scored", lib_run_single.run(env, task, int(sys.argv[2])))
env.close()
"""
AGENT = """
def agent(observation):
    assert observation["screenshot"].shape == (1080, 1920, 3)
    return ["pyautogui.wirte('x')", "pyautogui.write('plum\\\\n')", "DONE"]
"""


@pytest.mark.timeout(600)
@covers("docs/osworld.md#from-a-checkout-to-a-score")
def test_a_reader_gets_from_a_checkout_to_a_score(reader, blocks, monkeypatch):
    installing, runner, evaluating, own_code = blocks
    checkout.write(Path.cwd())
    for name, text in {"lib_run_single": LOOP, "run": RUNNER, "agent": AGENT, "own": own_code.text}.items():
        Path(f"{name}.py").write_text(text)
    monkeypatch.setenv("PYTHONPATH", checkout.PYTHONPATH)
    with reader.with_stand_ins():
        assert "OSWorld's guest" in reader.shell(installing)
    assert reader.shell(runner).splitlines()[-1] == "scored 1.0"
    assert reader.shell("python own.py").splitlines()[-1:] == own_code.promised

    reader.shell(evaluating)
    reader.shell("seatproxy eval --osworld . agent.py", status=1)
    results = {each["task"]: each for each in map(json.loads, Path("results.jsonl").read_text().splitlines())}
    assert {name: (each["ended"], each["reward"]) for name, each in results.items()} == {
        "libreoffice_calc/price": ("done", 1),
        "os/broken": ("error", 0),
        "os/editor": ("unsupported", 0),
        "os/scorer": ("unsupported", 0),
    }
    assert "no attribute 'wirte'" in results["libreoffice_calc/price"]["error"]
    assert (
        "nothing.tar" in results["os/broken"]["error"] and "no-such-program" in results["os/scorer"]["error"]
    )
