"""Proves OSWorld's tasks on seats. Usage: python -m tests.osworld FOLDER [PATTERN...]

For each task that is supported: the set-up runs, and doing nothing scores 0. An answer file that is put in
place scores 1, and so do the actions in solutions/ID.txt, one on each line. Screenshots go to build/osworld.
"""

import argparse
import contextlib
import fnmatch
import io
import logging
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seatproxy import osworld
from seatproxy.osworld._folder import Folder
from seatproxy.osworld._needs import check_task, getters

SOLUTIONS = Path(__file__).with_name("solutions")
PICTURES = Path("build/osworld/pictures")


def answers(task, cache):
    """Each file that is scored, with the file that it is compared with. Empty unless all have one."""
    results, expected = getters(task, "result"), getters(task, "expected")
    kinds = {each["type"] for each in results}, {each["type"] for each in expected}
    if kinds != ({"vm_file"}, {"cloud_file"}) or len(results) != len(expected):
        return {}
    pairs = {}
    for result, answer in reversed(list(zip(results, expected, strict=True))):  # of several, the first
        paths, names = (
            each if isinstance(each, list) else [each] for each in (result["path"], answer["dest"])
        )
        pairs |= {path: Path(cache, task["id"], name) for path, name in zip(paths, names, strict=False)}
    # With this option, the file shows where a title was before, and is no answer.
    return {} if "examine_title_bottom_position" in str(task["evaluator"].get("options")) else pairs


@contextlib.contextmanager
def episode(folder, task):
    with folder.cache_for(task) as cache:
        env = osworld.desktop_env(cache_dir=cache, require_a11y_tree=False)
        with contextlib.closing(env):
            yield env, env.reset(task), cache


def prove(folder, name, only_solutions):
    task, scores, began = folder.task(name), {}, time.monotonic()
    picture = PICTURES / name.replace("/", "-")[:-28]
    try:
        check_task(task, network=False)
        if not only_solutions:
            with episode(folder, task) as (env, first, cache):
                picture.with_suffix(".png").write_bytes(first["screenshot"])
                scores["nothing"] = env.evaluate()
                if pairs := answers(task, cache):
                    files = [{"local_path": str(file), "path": path} for path, file in pairs.items()]
                    env.setup_controller.setup([{"type": "upload_file", "parameters": {"files": files}}])
                    env.evaluator = env.evaluator | {"postconfig": []}  # which would save over the answer
                    scores["answer"] = env.evaluate()
        if (solution := SOLUTIONS / f"{task['id']}.txt").exists():
            with episode(folder, task) as (env, *_):
                for action in solution.read_text().splitlines():
                    last, *_ = env.step(action, pause=0)
                Path(f"{picture}-solved.png").write_bytes(last["screenshot"])
                scores["solution"] = env.evaluate()
    except osworld.Unsupported as reason:
        return "unsupported", str(reason)
    except Exception as error:
        return "FAILED", f"{error!r:.400}"
    is_right = all(score == 0 if what == "nothing" else score > 0.99 for what, score in scores.items())
    said = ", ".join(f"{what} {score:g}" for what, score in scores.items())
    return "ok" if is_right else "FAILED", f"{said} ({time.monotonic() - began:.0f} s)"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder")
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--only-solutions", action="store_true")
    given, report, verdicts = parser.parse_intermixed_args(), sys.stdout, []
    (folder := Folder(given.folder)).allow_imports()
    names = [name for name in folder.names() if any(fnmatch.fnmatch(name, each) for each in given.patterns)]
    PICTURES.mkdir(parents=True, exist_ok=True)
    logging.disable()
    with contextlib.redirect_stdout(io.StringIO()), ThreadPoolExecutor(given.jobs) as pool:
        outcomes = pool.map(lambda name: prove(folder, name, given.only_solutions), names)
        for name, (verdict, said) in zip(names, outcomes, strict=True):
            verdicts.append(verdict)
            print(f"{verdict:<12}{name[:-28]:<30}{said}", file=report, flush=True)
    print(", ".join(f"{verdicts.count(each)} {each}" for each in dict.fromkeys(verdicts)))
    sys.exit("FAILED" in verdicts)


main()
