"""A small Tauri app, for tauri_form.py. It saves a ticket as ticket.txt in its home."""

import json
import tempfile
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from pydantic import BaseModel
from pytauri import Commands
from pytauri_wheel.lib import builder_factory, context_factory

PAGE = """<!doctype html><meta charset="utf-8"><h1>New ticket</h1>
<form>
  <p><label>Subject <input name="subject"></label>
  <p><label>Priority <select name="priority"><option>Low<option>High</select></label>
  <p><label>Details <textarea name="details"></textarea></label>
  <p><label><input type="checkbox" name="notify"> Notify me</label>
  <p><button>Save</button>
</form>
<p role="status"></p>
<script>
  onsubmit = async event => {
    event.preventDefault();
    const text = JSON.stringify(Object.fromEntries(new FormData(event.target)));
    await __TAURI__.pytauri.pyInvoke("save", { text });
    document.querySelector("[role=status]").textContent = "Saved";
  };
</script>"""
CONFIG = {
    "identifier": "org.example.tickets",
    "build": {"frontendDist": "page"},
    "app": {"withGlobalTauri": True, "windows": [{"title": "Tickets"}]},
}
CAPABILITY = {"identifier": "main", "windows": ["main"], "permissions": ["pytauri:default"]}

commands = Commands()


class Ticket(BaseModel):
    text: str


@commands.command()
async def save(body: Ticket) -> None:
    (Path.home() / "ticket.txt").write_text(body.text)


with tempfile.TemporaryDirectory() as folder, start_blocking_portal() as portal:
    for name, content in {
        "page/index.html": PAGE,
        "tauri.conf.json": json.dumps(CONFIG),
        "capabilities/main.json": json.dumps(CAPABILITY),
    }.items():
        (path := Path(folder, name)).parent.mkdir(exist_ok=True)
        path.write_text(content)
    context = context_factory(Path(folder))
    builder_factory().build(context, invoke_handler=commands.generate_handler(portal)).run_return()
