"""What the manual names exists, what exists is named, and each block has a test. No app is started."""

import ast
import dataclasses
import importlib
import inspect
import re
import tomllib
from pathlib import Path
from urllib.parse import unquote

import pytest

import seatproxy
from seatproxy import actions
from seatproxy.agents.mcp._tools import TOOLS
from seatproxy.cli.group import group
from seatproxy.gym.tasks import TASKS
from seatproxy.protocol.locators import ROLES
from seatproxy.server.widgets.outline import STATES
from tests.apps.manual import stand_ins
from tests.apps.manual.pages import COVERED, ROOT, pages, parse

DIAGRAMS = ["docs/architecture.md#architecture text"]
PLUGIN = (ROOT / "seatproxy/testing/plugin.py").read_text()
TESTS = "".join(path.read_text() for path in ROOT.glob("tests/**/test_*.py"))


def uncovered(page):
    for path in Path(__file__).parent.glob("test_*.py"):
        importlib.import_module(f"tests.apps.manual.{path.stem}")
    return [str(block) for block in page.blocks if not any(map(block.is_at, COVERED + DIAGRAMS))]


def dead_links(page):
    def leads_somewhere(link):
        file, _, anchor = unquote(link).partition("#")
        path = (ROOT / page.name).parent.joinpath(file).resolve() if file else ROOT / page.name
        return path.exists() and (not anchor or anchor in parse(file, path.read_text()).anchors)

    return [link for link in page.links if "://" not in link and not leads_somewhere(link)]


def first_column(section):
    """The spans of code there, in all of the section's tables."""
    page, anchor = section.split("#")
    return [span for at, cells in pages()[page].rows if at == anchor for span in cells[0]]


def flags_of(*commands):
    options = [option for command in commands for option in group.commands[command].params]
    return {"--help", *(flag for option in options for flag in option.opts + option.secondary_opts)}


def flags_in(span):
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", span.partition(" -- ")[0]))


def unknown_names(page):
    def exists(span):
        match span.split():
            case ["seatproxy", command, *_] if command.islower() and command[0] != "-":
                return command in group.commands and flags_in(span) <= flags_of(command)
            case ["make", target, *_]:
                return target in stand_ins.make_targets()
            case [name] if re.fullmatch(r"test_\w+", name):
                return f"def {name}(" in TESTS
            case [path] if re.fullmatch(r"(tests|seatproxy|native)/[\w./-]+", path):
                return (ROOT / path).exists()
        return all(f'"{flag}"' in PLUGIN for flag in re.findall(r"--seatproxy-\w+", span))

    return [span for span in page.spans if not exists(span)]


@pytest.mark.parametrize("faults", [uncovered, dead_links, unknown_names])
def test_no_page_has(faults):
    assert {name: found for name, page in pages().items() if (found := faults(page))} == {}


@pytest.mark.parametrize(
    ("faults", "text"),
    [
        (uncovered, "# New\n```python\nprint(1)\n```"),
        (dead_links, "[gone](gone.md)"),
        (dead_links, "[gone](cli.md#gone)"),
        (dead_links, '<img src="gone.png">'),
        (unknown_names, "`seatproxy launch --gone`"),
        (unknown_names, "`pytest --seatproxy-gone`"),
        (unknown_names, "`make gone`"),
    ],
)
def test_a_fault_is_found(faults, text):
    assert faults(parse("docs/api.md", text))


def test_the_indexes_are_whole():
    docs = {name for name in pages() if name != "README.md" and "desktop_tests" not in name}
    assert docs - set(pages()["README.md"].links) == set()
    paths = [path for pattern in ("*.py", "jobs/*") for path in (ROOT / "examples").glob(pattern)]
    examples = {str(path.relative_to(ROOT / "examples")) for path in paths if path.is_file()}
    assert examples - set(pages()["examples/README.md"].links) == set()


def _errors():
    kinds = [getattr(seatproxy, name) for name in seatproxy.__all__ if name[0].isupper()]
    return [kind.__name__ for kind in kinds if issubclass(kind, seatproxy.Error)]


EVERY = {
    "command": ("docs/cli.md", list(group.commands)),
    "action": ("docs/cli.md", [kind.__struct_config__.tag for kind in actions.VERBS.values()]),
    "tool": ("docs/mcp.md", list(TOOLS)),
    "task": ("docs/gym.md", list(TASKS)),
    "state": ("docs/locators.md", STATES),
    "error": ("docs/api.md docs/locators.md", _errors()),
    "flag of pytest": ("docs/testing.md", re.findall(r'"(--seatproxy-\w+)"', PLUGIN)),
}


@pytest.mark.parametrize("kind", EVERY)
def test_the_manual_names_every(kind):
    where, names = EVERY[kind]
    spans = [span.removeprefix("seatproxy.") for page in where.split() for span in pages()[page].spans]
    assert names and set(names) <= {re.split("[ =]", span)[0] for span in spans}


def test_the_roles_and_extras_are_the_products():
    listed = re.search(r"The roles are (.*?)\.", pages()["docs/locators.md"].text, re.DOTALL)[1]
    assert re.split(r",\s| and ", listed) == ROLES
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert set(first_column("docs/install.md#extras")) == extras.keys() - {"dev"}


def test_the_options_of_launch_and_their_defaults_are_the_products():
    rows = [cells for section, cells in pages()["docs/launching.md"].rows if section == "launching"]
    listed = {name[0]: ast.literal_eval(default[0]) if default else None for name, default, _ in rows[1:]}
    fields = dataclasses.fields(seatproxy.LaunchConfig)
    assert listed == {field.name: field.default for field in fields if field.name != "command"}


@pytest.mark.parametrize(
    ("section", "command"),
    [
        ("docs/mcp.md#mcp-server", "mcp"),
        ("docs/gym.md#scoring-an-agent", "eval"),
        ("docs/recording.md#recording-a-test", "record"),
        ("docs/inspector.md#the-inspector", "inspect"),
    ],
)
def test_a_table_of_options_has_the_commands_own(section, command):
    assert set() < flags_in(" ".join(first_column(section))) <= flags_of(command)


def test_the_table_of_commands_gives_each_its_own_flags():
    for _, (commands, meaning) in (row for row in pages()["docs/cli.md"].rows if row[0] == "commands"):
        own = [span for span in commands + meaning if not span.startswith("launch ") or span in commands]
        assert flags_in(" ".join(own)) <= flags_of(*(span.split()[0] for span in commands)), commands


@pytest.mark.parametrize(
    ("section", "kind"),
    [
        ("docs/api.md#frames-and-coordinates", seatproxy.Frame),
        ("docs/api.md#input", seatproxy.App),
        ("docs/locators.md#acting", seatproxy.Locator),
        ("docs/waiting.md#waiting", seatproxy.App),
        ("docs/windows.md#sizes", seatproxy.Window),
    ],
)
def test_a_table_of_calls_has_their_real_parameters(section, kind):
    calls = [span for span in first_column(section) if "(" in span and not span.startswith("expect")]
    assert calls
    for call in calls:
        name, _, parameters = call.removesuffix(")").partition("(")
        real = inspect.signature(getattr(kind, name)).parameters
        for each in inspect.signature(eval(f"lambda {parameters}: None")).parameters.values():
            assert each == real[each.name].replace(annotation=each.empty), call
