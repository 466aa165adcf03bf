"""What is declared once reaches every front end."""

import inspect
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import seatproxy
from seatproxy import actions
from seatproxy.commands.base import Form
from seatproxy.commands.catalog import COMMANDS
from seatproxy.protocol.locators import ROLES, Query
from seatproxy.server.core.waits import Deadline
from seatproxy.server.widgets.atspi import roles


@pytest.mark.parametrize("verb", actions.VERBS)
def test_an_action_has_a_command_and_a_tool_with_its_fields(verb):
    from seatproxy.agents.mcp._tools import TOOLS
    from seatproxy.cli.group import group

    fields = set(actions.VERBS[verb].__struct_fields__)
    assert fields <= {parameter.name for parameter in group.commands[verb.replace("_", "-")].params}
    assert fields <= set(TOOLS[verb].__struct_fields__)


@pytest.mark.parametrize("verb", ["click", "fill", "read", "set", "tree", "wait"])
def test_a_command_on_a_widget_takes_every_field_of_a_locator(verb):
    from seatproxy.cli.declared import DECLARED

    fields = set(Query.__struct_fields__)
    assert fields <= set(tools()[verb]["inputSchema"]["properties"])
    for form in COMMANDS[verb].forms or [Form(verb)]:
        assert fields <= {parameter.name for parameter in DECLARED[form.name].params}


def tools():
    from seatproxy.agents import _programs
    from seatproxy.agents.mcp import _schemas

    described = _schemas.describe(_programs.Programs(["sh"], allow_any=False))
    return {tool.name: tool.model_dump(by_alias=True, exclude_none=True) for tool in described}


def test_the_list_of_tools_is_no_longer_than_the_released_one():
    assert len(json.dumps(list(tools().values()))) <= 21_000


@pytest.mark.parametrize("name", ["App", "Locator", "Window"])
def test_a_call_to_the_seat_is_a_coroutine_in_aio_with_the_same_signature(name):
    plain, awaited = getattr(seatproxy, name), getattr(seatproxy.aio, name)
    methods = {name: each for name, each in inspect.getmembers(plain, inspect.isfunction) if name[0] != "_"}
    assert methods
    for name, method in methods.items():
        twin = getattr(awaited, name)
        assert inspect.signature(twin).parameters.keys() == inspect.signature(method).parameters.keys()
        if "self._client.call(" in inspect.getsource(method) or "self._act(" in inspect.getsource(method):
            assert inspect.iscoroutinefunction(twin), name


def test_the_protocol_has_the_roles_that_trees_do():
    assert sorted(ROLES) == sorted(roles.NAMES)


def test_points_are_found_and_mapped_in_every_kind_of_action():
    def doubled(action):
        return actions.points(actions.with_points(action, lambda x, y: (2 * x, 2 * y)))

    assert (
        doubled(actions.Drag(1, 2, 3, 4)) == doubled(actions.DragAlong([(1, 2), (3, 4)])) == [(2, 4), (6, 8)]
    )
    assert doubled(actions.DropFiles(["/a"], 0, 1)) == [(0, 2)]
    assert doubled(actions.Button("left", "up")) == doubled(actions.Key("a")) == []


@pytest.mark.parametrize(("renewable", "left"), [(True, 10), (False, 6)])
def test_progress_renews_only_a_deadline_that_the_caller_did_not_set(renewable, left):
    now = 0
    deadline = Deadline(10, renewable=renewable, now=lambda: now)
    now = 4
    assert deadline.remaining == deadline.patience == 6
    deadline.renew()
    assert deadline.remaining == left
    now = 100
    assert (deadline.remaining, deadline.patience) == (0, 1)


def test_a_misspelt_launch_option_is_given_its_nearest():
    for start in (seatproxy.Seat, lambda **options: seatproxy.launch(["true"], **options)):
        with pytest.raises(
            seatproxy.UsageError, match=r"no option 'timout'. Did you mean timeout"
        ) as refusal:
            start(timout=3)
        assert isinstance(refusal.value, TypeError)


def test_an_unbuilt_clone_says_how_to_install_it(tmp_path):
    (tmp_path / "seatproxy").mkdir()
    shutil.copy(Path(seatproxy.__file__), tmp_path / "seatproxy")
    said = subprocess.run([sys.executable, "-S", "-c", "import seatproxy"], cwd=tmp_path, capture_output=True)
    assert b"has not been built" in said.stderr and b"pip install" in said.stderr
