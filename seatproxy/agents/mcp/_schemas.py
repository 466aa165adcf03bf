"""Describes the tools to a model in few characters, since the list is part of each of its requests."""

from typing import Any

import msgspec
from mcp import types

from ...commands import target
from ...commands.base import Command
from ...commands.batch import Batch
from ...commands.catalog import COMMANDS
from .._programs import Programs
from ._calls import Options, Tool, options_of
from ._tools import TOOLS

# The server checks these, and its error says what they are.
_LEFT_OUT = ("title", "default", "maxLength", "maxItems", "additionalProperties")
_NOT_OFFERED = ("delivery", "timeout")  # a model has no reason to choose these


def describe(programs: Programs) -> list[types.Tool]:
    schemas = {name: _schema(tool) for name, tool in TOOLS.items()}
    for name, schema in schemas["click"]["properties"].items():  # once is enough
        schema |= {"description": target.HELP[name]} if name in target.HELP else {}
    for name in ("launch", "spawn"):
        program, named = schemas[name]["properties"]["program"], list(programs.named)
        if programs.allow_any:
            program["description"] = "A program and its arguments, quoted as for a shell. No shell runs it."
            program["examples"] = named
        elif named:
            program["enum"] = named
        else:
            del schemas[name]
    schemas["attach"]["properties"]["title"]["enum"] = programs.titles
    if not programs.titles:
        del schemas["attach"]
    return [
        types.Tool(
            name=name,
            description=" ".join((tool.__doc__ or "").split()),
            input_schema=schemas[name],
            annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
        )
        for name, tool in TOOLS.items()
        if name in schemas
    ]


def _schema(tool: type[Tool] | type[Command]) -> dict[str, Any]:
    fields = [field for field in msgspec.structs.fields(tool) if field.name not in _NOT_OFFERED]
    fields += [field for field in msgspec.structs.fields(Options) if field.name in options_of(tool)]
    properties = {
        field.name: {"type": "array", "minItems": 1, "items": _step()}
        if tool is Batch and field.name == "actions"
        else _plain(msgspec.json.schema(field.type))
        for field in fields
    }
    required = [field.name for field in fields if field.required]
    return {"type": "object", "properties": properties, "required": required}


def _step() -> dict[str, Any]:
    """Return one schema for any step. It names every field, as some clients drop the others."""
    shapes: dict[str, list[dict[str, Any]]] = {"type": [{"type": "string", "enum": [*COMMANDS, "text"]}]}
    for command in COMMANDS.values():
        for name, schema in _schema(command)["properties"].items():
            for choice in () if name in Options.__struct_fields__ else schema.get("anyOf", [schema]):
                shape = {key: choice[key] for key in ("type", "items") if key in choice}
                shapes[name] = [*(each for each in shapes.get(name, []) if each != shape), shape]
    return {
        "type": "object",
        "description": 'A tool as type, and its arguments: {"type": "fill", "label": "Width", "text": "8"}.',
        "properties": {name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in shapes.items()},
        "required": ["type"],
    }


def _plain(node: dict[str, Any]) -> dict[str, Any]:
    """Return a schema with no untyped enum, which some models' APIs refuse, and with no choice of null."""
    node = {key: value for key, value in node.items() if key not in _LEFT_OUT}
    choices = [_plain(each) for each in node.pop("anyOf", ()) if each.get("type") != "null"]
    node |= choices[0] if len(choices) == 1 else {"anyOf": choices} if choices else {}
    if "enum" in node:
        node["type"] = "string"
    if "items" in node:
        node["items"] = _plain(node["items"])
    return node
