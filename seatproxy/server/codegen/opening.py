"""Works out how the test must launch the app, so that it starts as it did when it was recorded."""

import os
import re
from pathlib import Path

from ...protocol.recording import names_a_file
from ...protocol.startup import Plan, SandboxPlan
from .script import Opening, literal
from .steps import Call, Code


def opening(plan: Plan, home: str | None, path: Path | None) -> Opening:
    """Return the start of the test. `home` is the app's HOME, and `path` is the test's file."""
    command = plan.command or ["PROGRAM"]
    is_throwaway = plan.home == "temporary" or bool(home and Path(home).name.startswith("seatproxy-home-"))
    cwd = os.path.abspath(plan.cwd or (plan.sandbox and home) or ".")
    options: dict[str, object] = {}
    if is_throwaway and cwd == home:
        options |= {"home": Code("tmp_path"), "cwd": Code("tmp_path")}
    elif plan.cwd or (not plan.sandbox and names_a_file(command, cwd)):
        options["cwd"] = _seen_from(path, cwd)
    if plan.home and not is_throwaway:
        options["home"] = plan.home
    options |= {"window": plan.window} if plan.window else {}
    options |= {"transport": plan.transport} if plan.transport != "auto" else {}
    options |= {"screen": tuple(plan.screen)} if plan.screen else {}
    options |= {"scale": plan.scale} if plan.scale else {}
    options |= {"dark": True} if plan.dark else {}
    options |= {"keyring": True} if plan.keyring else {}
    options |= {"open_links": True} if plan.open_links else {}
    options |= {"sandbox": _sandbox(plan.sandbox, path)} if plan.sandbox else {}
    stem = path.stem.removeprefix("test_").removesuffix("_test") if path else Path(command[0]).name
    name = "test_" + (re.sub(r"[^A-Za-z0-9]+", "_", stem).strip("_").lower()[:60] or "recording")
    differences = {
        "The seat did not start the app. Put its command in place of PROGRAM.": not plan.command,
        "The app had your home and its saved settings, and the test gives it an empty home.": not (
            plan.home or plan.sandbox
        ),
        "The app was given variables of its own. They are left out, as they may be secret.": plan.env,
        "The app was on the desktop's bus, where its widgets cannot be read.": plan.bus != "private",
    }
    warnings = tuple(warning for warning, applies in differences.items() if applies)
    return Opening(
        name, Call(None, "launch", (list(command),), options), home if is_throwaway else None, warnings
    )


def _sandbox(plan: SandboxPlan, test: Path | None) -> Call | bool:
    def shared(paths: list[str]) -> list[object]:
        return [
            _seen_from(test, each) if test and Path(each).is_relative_to(test.parent) else each
            for each in paths
        ]

    given = {
        "network": plan["network"],
        "read_only": shared(plan["read_only"]),
        "writable": shared(plan["writable"]),
        "home_at": plan["home_at"],
    }
    options = {name: value for name, value in given.items() if value}
    return Call(None, "Sandbox", (), options) if options else True


def _seen_from(test: Path | None, path: str) -> Code | str:
    """Return the path as code relative to the test's file, so that it holds in any checkout."""
    if not test:
        return path
    relative = os.path.relpath(path, test.parent)
    return Code("Path(__file__).parent" + ("" if relative == "." else f" / {literal(relative)}"))
