"""Lists the public surface as JSON. Run it on a release to add that release to tests/packaging/released."""

import functools
import importlib
import inspect
import json
import typing

import seatproxy.client.config

MODULES = [
    f"seatproxy{name}"
    for name in (
        *("", ".actions", ".aio", ".browser", ".cli", ".testing", ".trace"),
        *(".agents.anthropic", ".agents.mcp", ".agents.openai", ".gym", ".gym.tasks"),
    )
]
_PROTOCOLS = ("__call__", "__enter__", "__exit__", "__aenter__", "__aexit__")
# Users are handed these, and so never call their constructors.
_HANDED_OUT = (
    "App",
    "Browser",
    "Frame",
    "Launcher",
    "Locator",
    "ScreenshotAssertion",
    "Window",
    "Expectation",
)


def python():
    listing = {}
    for module in map(importlib.import_module, MODULES):
        names = {name: getattr(module, name) for name in module.__all__}
        if "expect" in names:
            names["expect()"] = typing.get_type_hints(names["expect"])["return"]
        for name, value in names.items():
            listing |= _entries(f"{module.__name__}.{name}", value)
    return listing


def _entries(path, value):
    if not inspect.isclass(value):
        return {path: _function(value) if inspect.isfunction(value) else {}}
    made_by_users = value.__name__ not in _HANDED_OUT and not issubclass(value, (BaseException, str))
    entries = {path: {"parameters": _parameters(value)} if made_by_users else {}}
    if issubclass(value, BaseException):
        entries[path]["bases"] = sorted(base.__name__ for base in value.__mro__)
    ours = [base for base in value.__mro__ if base.__module__.startswith("seatproxy")]
    names = {name for base in ours for name in (*vars(base), *vars(base).get("__annotations__", ()))}
    for name in sorted(name for name in names if not name.startswith("_") or name in _PROTOCOLS):
        member = getattr(value, name, None)
        entries[f"{path}.{name}"] = _function(member) if inspect.isfunction(member) else {}
    return entries


def _function(function):
    return {"awaited": inspect.iscoroutinefunction(function), "parameters": _parameters(function)}


def _parameters(function):
    """Each as "name", "name=default" or, if it is keyword-only, the same after a star."""
    listed, annotated = [], function.__init__ if inspect.isclass(function) else function
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD and name == "options":
            hint = typing.get_type_hints(annotated)[name]
            (options,) = typing.get_args(hint) or [seatproxy.client.config.LaunchOptions]  # AppEnv's are Any
            listed += [f"*{option}=" for option in options.__annotations__]
        elif name != "self" and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            star = "*" * (parameter.kind is parameter.KEYWORD_ONLY)
            listed.append(
                star + name + ("" if parameter.default is parameter.empty else f"={parameter.default!r}")
            )
    return listed


def command_line():
    import click

    from seatproxy.cli.group import group

    listing, context = {}, click.Context(group)
    for name in group.list_commands(context):
        parameters = group.get_command(context, name).params
        arguments = [each for each in parameters if isinstance(each, click.Argument)]
        listing[name] = {"parameters": [each.name + "=" * (not each.required) for each in arguments]}
        for option in (each for each in parameters if each not in arguments):
            for flag in option.opts:
                listing[name]["parameters"].append(f"*{flag}{'=' * (not option.required)}")
                listing[f"{name} {flag}"] = {
                    "values": 0 if option.is_flag else option.nargs,
                    "choices": list(getattr(option.type, "choices", ())),
                }
    return listing


def mcp():
    from seatproxy.agents import _programs
    from seatproxy.agents.mcp import _schemas

    listing = {}
    for tool in _schemas.describe(_programs.Programs([], allow_any=True)):
        fields, required = tool.input_schema["properties"], tool.input_schema["required"]
        listing[tool.name] = {"parameters": [f"*{name}{'=' * (name not in required)}" for name in fields]}
        for name, field in fields.items():
            types = [each.get("type") for each in field.get("anyOf", [field])]
            types += ["null"] * _takes_null(tool.name, name)
            listing[f"{tool.name} {name}"] = {"types": types, "choices": field.get("enum", [])}
    return listing


def _takes_null(tool, name):
    """The server takes it for a field whose default it is, though the schema leaves that out."""
    import msgspec

    from seatproxy.agents.mcp import _calls, _tools

    fields = (*msgspec.structs.fields(_tools.TOOLS[tool]), *msgspec.structs.fields(_calls.Options))
    return any(field.name == name and field.default is None for field in fields)


def pytest_plugin():
    from seatproxy.testing import plugin

    listing = {name: {} for name, value in vars(plugin).items() if "pytest_fixture" in repr(value)}

    class Parser:
        def getgroup(self, *_names):
            return self

        def addoption(self, flag, choices=(), default=None, **_rest):
            listing[flag] = {"choices": list(choices), "default": default}

    plugin.pytest_addoption(Parser())
    return {name: entry for name, entry in listing.items() if not name.startswith("_")}


def gym_tasks():
    from seatproxy.gym.tasks import TASKS

    return {name: {} for name in TASKS}


@functools.cache
def current():
    return {part.__name__: part() for part in (python, command_line, mcp, pytest_plugin, gym_tasks)}


def breaks(released, now):
    """How a program written against the entry `released` would fail on the entry `now`."""
    for key, was in released.items():
        value = now.get(key)
        if key == "parameters":
            yield from _parameter_breaks(was, value or [])
        elif (not set(was) <= set(value or ())) if isinstance(was, list) else was != value:
            yield f"{key} was {was} and is {value}"


def _parameter_breaks(released, now):
    def fits(old, new):
        return new == old or ("=" not in old and new.startswith(f"{old}="))

    for index, old in enumerate(released):
        candidates = [f"*{new.lstrip('*')}" for new in now] if old.startswith("*") else now[index : index + 1]
        if not any(fits(old, new) for new in candidates):
            yield f"{old} is gone, has moved or has another default"
    known = {old.lstrip("*").partition("=")[0] for old in released}
    yield from (f"{new} is now required" for new in now if "=" not in new and new.lstrip("*") not in known)


if __name__ == "__main__":
    parts = (
        f"{json.dumps(part)}: {{\n"
        + ",\n".join(f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in sorted(entries.items()))
        + "\n}"
        for part, entries in current().items()
    )
    print("{" + ",\n".join(parts) + "}")
