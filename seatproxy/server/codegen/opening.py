"""Works out how the test must launch the app, so that it starts as it did when it was recorded."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from ...linux.home import data_home
from ...protocol.recording import names_a_file
from ...protocol.startup import Plan, SandboxPlan
from .masks import random_name_of
from .originals import Originals
from .script import Opening, literal
from .steps import Call, Code


def opening(
    plan: Plan,
    env: Mapping[str, str],
    path: Path | None,
    *,
    scratch: str | None = None,
    is_in_use: bool = False,
) -> Opening:
    """Return the start of the test. `env` is the app's environment, and `path` is the test's file.

    Each folder in `scratch` lasts only for one run of pytest. `is_in_use` says that the app has had input.
    """
    command, home = plan.command or ["PROGRAM"], env.get("HOME")
    cwd = os.path.abspath(plan.cwd or (plan.sandbox and home) or ".")
    shares = [*plan.sandbox["read_only"], *plan.sandbox["writable"]] if plan.sandbox else []
    temporary = _folders_in(scratch, [home or "", cwd, *command, *shares]) if scratch else []
    is_prepared = bool(_folders_in(scratch, command)) if scratch else False
    is_ours = plan.home == "temporary" or bool(random_name_of(home or ""))
    has_fixed_path = bool(plan.sandbox and plan.sandbox["home_at"])  # which is then the same in the test
    temporary += [home] if home and is_ours and not has_fixed_path else []
    has_own_home = bool(plan.home) and not (is_ours or _is_in(home, temporary))
    options: dict[str, object] = {"home": plan.home} if has_own_home else {}
    if not _is_in(cwd, temporary) and (plan.cwd or (not plan.sandbox and names_a_file(command, cwd))):
        options["cwd"] = _seen_from(path, cwd)
    elif not has_own_home:  # so that what the app saves is not there in the next run
        options |= dict.fromkeys(["home"] if has_fixed_path else ["home", "cwd"], Code("tmp_path"))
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
        "The app was already in use, and the test starts it afresh. Add the steps that led here.": is_in_use,
        "The command names files in a test's temporary folder. Make them in tmp_path first.": is_prepared,
    }
    warnings = tuple(warning for warning, applies in differences.items() if applies)
    launch = Call(None, "launch", (list(command),), options)
    folders, app_data = (home, cwd) if home else (cwd,), None if plan.sandbox else data_home(env)
    originals = Originals(path, plan.sandbox["writable"]) if plan.sandbox else Originals(path)
    return Opening(name, launch, tuple(temporary), warnings, folders, originals, app_data)


def _folders_in(scratch: str, words: list[str]) -> list[str]:
    """Return the folders directly in `scratch` that the words have a path through."""
    return [*dict.fromkeys(re.findall(f"{re.escape(scratch)}/[^/\0]+", "\0".join(words)))]


def _is_in(path: str | None, folders: list[str]) -> bool:
    return any(Path(path or "").is_relative_to(folder) for folder in folders)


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
