"""Tasks and an agent for `seatproxy eval`. A task asks for a word. Its name tells the agent what to do."""

import os
import time
from pathlib import Path

from seatproxy.gym import Task
from seatproxy.linux import processes


def echo(word, command=("foot", "sh", "-c", 'read word; echo "$word" > answer; exec cat')):
    return Task(
        f"Type {word}",
        command,
        files={"answer": ""},
        reward=lambda home, app: float((home / "answer").read_text() == f"{word}\n"),
        solution=[f"pyautogui.write('{word}\\n')", "DONE"],
    )


ODD = "../wrong \x1b[2J é"
TASKS = {name: echo(name[0]) for name in ("right", "waits", "raises", "dies", "fills", ODD)}
TASKS["no app"] = echo("n", ["no-such-program"])


class Agent:
    def __init__(self):
        self.seen = []

    def __call__(self, observation):
        task, board = observation["task"], Path(os.environ["BOARD"])
        self.seen.append(observation["step"])
        assert self.seen == list(range(len(self.seen))), "an agent was used for two episodes"
        if len(self.seen) == 1:
            print("chatter")
            with open(board / "started", "a") as started:
                seat = processes.stat(observation["app"].pid).parent
                print(repr(task), os.getpid(), observation["app"].pid, seat, file=started)
            return "pyautogui.fly()"
        if len(self.seen) > 2:
            return "DONE"
        assert "fly" in observation["error"] and observation["screenshot"].any()
        if not (board / "go").exists():
            if task == "raises":
                raise KeyError("my own words")
            if task == "dies":
                os._exit(7)
            if task == "fills":  # its own small disk, which the test has mounted
                os.system('cat /dev/zero | head -c 70000000 > "$TMPDIR/filler"')
        while task == "waits" and not (board / "go").exists():
            time.sleep(0.01)
        return f"pyautogui.write('{'x' if task == ODD else observation['instruction'][-1]}\\n')"


agent = Agent
