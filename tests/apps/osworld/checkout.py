"""A folder that is laid out as OSWorld's checkout is, with small tasks of our own."""

import json
import uuid
from pathlib import Path

LIGHT = Path(__file__).parents[3] / "build/osworld/light"
PYTHONPATH = f"{LIGHT}:{Path(__file__).with_name('stand_ins')}"

URL, SHEET = "https://example.test/prices.fods", "/home/user/Desktop/prices.fods"
PRICES = """<?xml version="1.0"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" office:version="1.3"
 office:mimetype="application/vnd.oasis.opendocument.spreadsheet"/>"""
SAVE = [
    {
        "type": "activate_window",
        "parameters": {"window_name": "prices.fods - LibreOffice Calc", "strict": True},
    },
    {
        "type": "execute",
        "parameters": {"command": ["python", "-c", "import pyautogui as p; p.hotkey('ctrl', 's')"]},
    },
]


def task(name, config=(), command="true", wanted="", postconfig=(), **more):
    evaluator = {
        "postconfig": list(postconfig),
        "func": "exact_match",
        "result": {"type": "vm_command_line", "command": command, "shell": True},
        "expected": {"type": "rule", "rules": {"expected": wanted}},
    }
    return {"id": name, "instruction": f"Do {name}.", "config": list(config), "evaluator": evaluator, **more}


def step(kind, **parameters):
    return {"type": kind, "parameters": parameters}


TASKS = {
    "libreoffice_calc": [
        task(
            "price",
            [
                step("download", files=[{"url": URL, "path": SHEET}]),
                step("execute", command="cd Desktop && echo x | sudo -S mkdir made", shell=True),
                step("open", path=SHEET),
            ],
            f"grep -c plum {SHEET}",
            "1\n",
            SAVE,
        )
    ],
    "os": [
        task("broken", [step("execute", command=["tar", "-xf", "nothing.tar"])]),
        task("editor", related_apps=["vs_code"]),
        task("scorer", command="no-such-program --version"),
    ],
}


def write(folder):
    for domain, tasks in TASKS.items():
        (examples := folder / "evaluation_examples/examples" / domain).mkdir(parents=True)
        for each in tasks:
            (examples / f"{each['id']}.json").write_text(json.dumps(each))
    (cache := folder / "cache/price").mkdir(parents=True)
    (cache / f"{uuid.uuid5(uuid.NAMESPACE_URL, URL)}_prices.fods").write_text(PRICES)
