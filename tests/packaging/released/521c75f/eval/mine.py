from seatproxy.gym import Task


def echo(word):
    return Task(
        f"Type {word}",
        ["foot", "--log-level=error", "sh", "-c", 'read word; echo "$word" > answer; exec cat'],
        files={"answer": ""},
        reward=lambda home, app: float((home / "answer").read_text() == f"{word}\n"),
    )


TASKS = {"right": echo("hi"), "wrong": echo("other")}


def agent(observation):
    return "DONE" if observation["step"] else "pyautogui.write('hi\\n')"
