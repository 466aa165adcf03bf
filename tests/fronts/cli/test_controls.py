"""The command line and MCP reach menus, cells and other controls, here in one Qt app that they share."""

import re

import pytest

from tests.fronts.agents.mcp_client import serve
from tests.fronts.cli.shell import new_shell
from tests.toolkits.widgets.form import Form

pytestmark = pytest.mark.xdist_group("controls-from-outside")
WIDGETS = ('checkbox "Bold"', "slider", "combobox", 'cell "Fruit"', 'table "Sheet"')


@pytest.fixture(scope="module")
def controls(tmp_path_factory):
    with new_shell() as shell, Form("qt6", tmp_path_factory.mktemp("controls"), "controls") as form:
        shell.ok("launch", "--name", "controls", "--", *form.command, env=form.env)
        tree = shell.ok("tree")["tree"]
        yield shell, form, [re.search(rf"{widget}.*\[(e\d+)\]", tree)[1] for widget in WIDGETS]


def test_by_commands(controls):
    shell, form, (bold, volume, paper, fruit, sheet) = controls
    for words, name, value in (
        (["menu", "File", "Export", "As PDF..."], "menu", "PDF"),
        (["check", "--ref", bold], "Bold", True),
        (["uncheck", "--ref", bold], "Bold", False),
        (["set-value", "--ref", volume, "12"], "Volume", 12),
        (["select-option", "--ref", paper, "A4"], "Paper", "A4"),
        (["fill", "--ref", sheet, "--cell", "2", "Col 1", "é"], "2:1", "é"),
        (["fill", "--ref", sheet, "--cells", "B2:C2", "a\t-5"], "1:2", "-5"),
        (["fill", "--ref", sheet, "--cells", "D2", "-6"], "1:3", "-6"),
    ):
        shell.ok(*words)
        form.wait_for("set", name=name, value=value)
    assert shell.ok("text", "--ref", sheet, "--cell", "9000", "3") == {"text": "9000:3"}
    assert shell.ok("cells", "--ref", sheet, "D9001:D9002") == {
        "cells": [["9000:3"], ["9001:3"]],
        "formulas": [[None], [None]],
    }
    assert "A4" in shell.ok("options", "--ref", paper)["options"]
    assert "As PDF…" in shell.ok("menu", "--list", "File", "Export")["items"]
    assert shell.ok("expand", "--ref", fruit)["verified"]
    assert shell.ok("tree", "--ref", fruit)["tree"].startswith('cell "Fruit" selected expanded')
    assert shell.ok("collapse", "--ref", fruit)["verified"]


def test_by_tools(controls):
    shell, form, (bold, volume, paper, fruit, sheet) = controls
    form.env["XDG_RUNTIME_DIR"] = str(shell.home)
    with serve(form, "--seat", "controls") as server:
        for tool, arguments, name, value in (
            ("menu", {"path": ["File", "New"]}, "menu", "New"),
            ("set", {"ref": bold, "checked": True}, "Bold", True),
            ("set", {"ref": volume, "value": 70}, "Volume", 70),
            ("set", {"ref": paper, "option": "Size 2"}, "Paper", "Size 2"),
            ("fill", {"ref": sheet, "row": 3, "column": 2, "text": "x"}, "3:2", "x"),
        ):
            server.call(tool, **arguments)
            form.wait_for("set", name=name, value=value)
        assert "verified" in server.call("set", ref=fruit, expanded=True).text
        assert server.call("read", ref=sheet, row=3, column="Col 2").text == '{"text":"x"}'
        assert server.call("read", ref=sheet, cells="C4:D4").text == "x\t3:3"
        assert "A4" in server.call("read", ref=paper, options=True).text
        assert '"Locked (disabled)"' in server.call("menu", path=["File"], list_only=True).text
        assert "Give one of" in server.refusal("set", ref=bold)
        assert "both row and column" in server.refusal("read", ref=sheet, row=3)
