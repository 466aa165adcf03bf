"""Which programs a command will run, as far as can be read from it and from its shell scripts.

What cannot be worked out, such as an unknown variable, is left as it is written, and so names nothing.
"""

import contextlib
import functools
import itertools
import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_SHELLS = {"sh", "bash", "dash", "ash", "zsh", "ksh"}
_PREFIXES = {
    *("env", "nice", "ionice", "nohup", "setsid", "stdbuf", "taskset", "chrt", "time"),
    *("timeout", "setpriv", "prlimit", "unshare", "strace", "firejail", "dbus-run-session", "dbus-launch"),
}
_OPENING, _CLOSING = {"if", "case", "for", "while", "until", "{"}, {"fi", "esac", "done", "}"}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}|^(~)(?=/|$)")
_DEEPEST = 8
_LONGEST_SCRIPT = 64 << 10


class Invocation(NamedTuple):
    words: Sequence[str]
    env: Mapping[str, str]
    cwd: str

    @property
    def path(self) -> str | None:
        program = os.path.join(self.cwd, self.words[0]) if "/" in self.words[0] else self.words[0]
        return shutil.which(program, path=self.env.get("PATH", os.defpath))

    @property
    def names(self) -> list[str]:
        """That which it was called by, and that of the file which a symlink leads to."""
        real = os.path.realpath(path) if (path := self.path) else self.words[0]
        return [os.path.basename(self.words[0]), os.path.basename(real)]

    def option(self, name: str) -> str | None:
        """The last wins. One that has no `=` is given the next word."""
        found = None
        for word, following in zip(self.words, [*self.words[1:], ""], strict=True):
            flag, equals, value = word.partition("=")
            if flag in (f"-{name}", f"--{name}"):
                found = value if equals else following
        return found


def innermost(
    run: Invocation, recognise: Callable[[Invocation], T | None], depth: int = 0
) -> list[tuple[Invocation, T]]:
    """The programs that are recognised, with what that gave. A wrapper counts only if none inside it does."""
    inner = [each for each in _wrapped(run) if each.path] if depth < _DEEPEST else []
    if found := [pair for each in inner for pair in innermost(each, recognise, depth + 1)]:
        return found
    own = recognise(run)
    return [] if own is None else [(run, own)]


def unwrapped(run: Invocation) -> Invocation:
    """Return the program behind `env`, `timeout` and the like, or the last one that `sh -c` runs."""
    for _ in range(_DEEPEST):
        is_wrapper = run.names[0] in _PREFIXES or (run.names[0] in _SHELLS and _has_inline_script(run))
        if not (is_wrapper and (inner := [each for each in _wrapped(run) if each.path])):
            break
        run = inner[-1]
    return run


def _has_inline_script(shell: Invocation) -> bool:
    options = itertools.takewhile(lambda word: word.startswith("-"), shell.words[1:])
    return any(re.fullmatch(r"-[a-z]*c[a-z]*", word) for word in options)


def _wrapped(outer: Invocation) -> Iterator[Invocation]:
    name, arguments = outer.names[0], outer.words[1:]
    if name in _PREFIXES:
        yield from _after_prefix(outer)
    elif name in _SHELLS:
        rest = [word for word in arguments if not word.startswith("-")]
        if rest and _has_inline_script(outer):
            yield from _run_by(
                rest[0], outer._replace(words=arguments[arguments.index(rest[0]) + 1 :] or ["sh"])
            )
        elif rest:
            script = _text_of(os.path.join(outer.cwd, rest[0]))
            yield from _run_by(script, outer._replace(words=arguments[arguments.index(rest[0]) :]))
    elif (script := _text_of(outer.path)) and re.match(r"#!.*\b(ba|da|a|z|k)?sh\b", script):
        yield from _run_by(script, outer)


def _after_prefix(outer: Invocation) -> Iterator[Invocation]:
    env, words = dict(outer.env), outer.words
    if outer.names[0].startswith("dbus-"):
        env.pop("DBUS_SESSION_BUS_ADDRESS", None)
    for index, word in enumerate(words[1:], 1):
        if words[0] == "command" and word in ("-v", "-V"):
            return
        if words[index - 1] in ("-u", "--unset"):
            env.pop(word, None)
        elif outer.names[0] == "env" and word in ("-", "-i", "--ignore-environment"):
            env.clear()
        elif word.startswith("--unset="):
            env.pop(word.removeprefix("--unset="), None)
        elif _ASSIGNMENT.match(word):
            name, _, env[name] = word.partition("=")
        elif words[index - 1] != "-a" and (inner := Invocation(words[index:], env, outer.cwd)).path:
            yield inner
            return


def _run_by(script: str, shell: Invocation) -> Iterator[Invocation]:
    """What it runs for certain, and each `exec`, since a wrapper often chooses among several."""
    variables = {**shell.env, **{str(number): word for number, word in enumerate(shell.words)}}
    cwd, depth = shell.cwd, 0
    for written in _parsed(script):
        depth += (written[0] in _OPENING or written[-1] == "{") - (written[0] in _CLOSING)
        words: list[str] = []
        for word in written[written[0] in ("then", "else", "do", "export") :]:
            words += shell.words[1:] if word in ("$@", "${@}", "$*") else [_expanded(word, variables)]
        assigned = {}
        while words and _ASSIGNMENT.match(words[0]):
            name, _, assigned[name] = words.pop(0).partition("=")
            assigned[name] = _expanded(assigned[name], variables)
        if not words:
            variables |= {name: f"${name}" for name in assigned} if depth > 0 else assigned
        elif words[0] == "unset" and depth <= 0:
            variables = {name: value for name, value in variables.items() if name not in words[1:]}
        elif words[0] == "cd" and len(words) == 2:
            cwd = os.path.join(cwd, words[1])
        elif depth <= 0 or words[0] == "exec":
            run = Invocation(words, variables | assigned, cwd)
            yield from _after_prefix(run) if words[0] in ("exec", "command") else [run]


def _expanded(word: str, variables: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda found: variables.get(found[1] or found[2] or "HOME", found[0]), word)


@functools.lru_cache(_DEEPEST)
def _parsed(script: str) -> list[list[str]]:
    """Each check of a launch reads the same scripts."""
    return list(_simple_commands(script))


def _simple_commands(script: str) -> Iterator[list[str]]:
    for line in re.sub(r"\$\([^()\n]*\)|`[^`\n]*`", "$_unknown", script.replace("\\\n", "")).splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|()")
        lexer.whitespace_split = True
        words: list[str] = []
        with contextlib.suppress(ValueError):  # a quotation that goes on past the line
            for word in [*lexer, ";"]:
                if word.strip(";&|()") or not word:
                    words.append(word)
                elif words:
                    yield words
                    words = []


def _text_of(path: str | None) -> str:
    with contextlib.suppress(OSError, ValueError):
        if path and os.path.isfile(path) and os.path.getsize(path) <= _LONGEST_SCRIPT:
            with open(path, "rb") as file:
                return os.fsdecode(file.read()).replace("\0", "")
    return ""
