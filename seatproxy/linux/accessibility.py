"""What makes each toolkit describe its widgets, and which packages that takes.

GTK 3 and 4, Qt, browsers and AccessKit ask the seat's bus whether to. GTK 2 and Java have to be told
to load a bridge, and LibreOffice looks for one. Distributions pack those apart from the toolkit.
"""

import contextlib
import glob
import os
import shutil
import struct
from collections.abc import Mapping
from typing import NamedTuple

from .packages import advice

_LIBRARY_FOLDERS = ("/usr/lib/*-linux-gnu*", "/usr/lib64", "/usr/lib")
_WRAPPER = "org/GNOME/Accessibility/AtkWrapper"
_GUARD = "SeatproxyAtkGuard"


class Part(NamedTuple):
    package: str  # Debian's
    places: tuple[str, ...]  # a program's name, or patterns of paths

    def find(self) -> str | None:
        found = (glob.glob(each) if "/" in each else [shutil.which(each)] for each in self.places)
        return next((path for paths in found for path in paths if path), None)


class Bridge(NamedTuple):
    toolkit: str
    sign: bytes  # a library that each app of the toolkit loads
    runtime: Part
    parts: tuple[Part, ...]

    def missing(self) -> list[str]:
        return [part.package for part in self.parts if not part.find()]

    @property
    def packages(self) -> str:
        return " ".join(part.package for part in self.parts)

    @property
    def cure(self) -> str:
        return f"Install it ({advice(*self.missing())})"


def _library(package: str, *names: str) -> Part:
    return Part(package, tuple(f"{folder}/{name}" for folder in _LIBRARY_FOLDERS for name in names))


_JAR = Part(
    "libatk-wrapper-java",
    ("/usr/share/java/java-atk-wrapper.jar", "/usr/lib*/java-atk-wrapper/java-atk-wrapper.jar"),
)
_JNI = _library("libatk-wrapper-java-jni", "jni/libatk-wrapper.so", "java-atk-wrapper/libatk-wrapper.so")
GTK2 = Bridge(
    "GTK 2",
    b"/libgtk-x11-2.0",
    _library("libgtk2.0-0", "libgtk-x11-2.0.so.0"),
    (
        _library("libgail-common", "gtk-2.0/modules/libgail.so"),
        _library("libatk-adaptor", "gtk-2.0/modules/libatk-bridge.so"),
    ),
)
JAVA = Bridge(
    "Java", b"/libawt_xawt", Part("default-jre", ("java",)), (_JAR, _JNI, Part("x11-utils", ("xprop",)))
)
_OFFICE_FOLDERS = ("/usr/lib*/libreoffice/program", "/opt/libreoffice*/program")
OFFICE = Bridge(
    "LibreOffice",
    b"/libvclplug_genlo",  # what it falls back on
    Part("libreoffice", ("soffice",)),
    (Part("libreoffice-gtk3", tuple(f"{folder}/libvclplug_gtk3lo.so" for folder in _OFFICE_FOLDERS)),),
)
BRIDGES = (GTK2, JAVA, OFFICE)


def variables(env: Mapping[str, str | None]) -> dict[str, str]:
    """Return the variables to add to `env` so that bridges load. One that is None stays unset."""
    added = {}
    # Unlike GTK_MODULES, this is not read by GTK 3, which would complain of these two.
    if (modules := env.get("GTK2_MODULES", "")) is not None and not GTK2.missing():
        added["GTK2_MODULES"] = ":".join(
            dict.fromkeys(filter(None, ["gail", "atk-bridge", *modules.split(":")]))
        )
    options, folder = env.get("JAVA_TOOL_OPTIONS", ""), env.get("XDG_RUNTIME_DIR")
    if options is not None and folder and not (set(folder) & set(':"') or JAVA.missing()):
        added["JAVA_TOOL_OPTIONS"] = f"{_java_options(folder)} {options}".strip()  # the later one wins
    return added


def without_variables(env: Mapping[str, str]) -> dict[str, str]:
    """Undo `variables`, for an app that cannot see these bridges. Its Java would not start."""
    kept = {name: value for name, value in env.items() if name != "GTK2_MODULES"}
    if options := kept.pop("JAVA_TOOL_OPTIONS", "").split(f"={_GUARD}", 1)[-1].strip():
        kept["JAVA_TOOL_OPTIONS"] = options
    return kept


def _java_options(folder: str) -> str:
    """Return the options that load Java's bridge, also in a Java that an app brings along."""
    # Only once: later, a sandboxed app may have put a link there.
    with contextlib.suppress(FileExistsError), open(f"{folder}/{_GUARD}.class", "xb") as file:
        file.write(_guard_class())
    return (
        f'-Xbootclasspath/a:"{folder}":{_JAR.find()} '
        f"-Dsun.boot.library.path={os.path.dirname(_JNI.find() or '')} "
        f"-Djavax.accessibility.assistive_technologies={_GUARD}"
    )


def _guard_class() -> bytes:
    """Return a class file whose constructor is `try { new AtkWrapper(); } catch (Throwable t) {}`.

    Java ends an app whose assistive technology fails to load, as the wrapper does in a runtime that
    was trimmed of a module. Chapter 4 of the JVM's specification has the format.
    """
    texts = (_GUARD, "java/lang/Object", _WRAPPER, "<init>", "()V", "Code")  # constants 1 to 6
    pool = b"".join(struct.pack(">BH", 1, len(text)) + text.encode() for text in texts)
    pool += struct.pack(">BHBHBH", 7, 1, 7, 2, 7, 3)  # 7 to 9: those three classes
    pool += struct.pack(
        ">BHHBHHBHH", 12, 4, 5, 10, 8, 10, 10, 9, 10
    )  # 11 and 12: the last two's constructors
    steps = bytes.fromhex("2a b7000b  bb0009 b7000c  b1")  # super(), new AtkWrapper(), return
    # The handler has a return of its own, as it starts with the exception on the stack. Java does not verify
    # a boot class, but its garbage collector aborts if two paths reach a step with different stacks.
    catch_all = struct.pack(">4H", 4, 10, len(steps), 0)
    steps += bytes.fromhex("b1")
    code = struct.pack(">HHI", 1, 1, len(steps)) + steps + b"\0\1" + catch_all + b"\0\0"
    constructor = struct.pack(">5HI", 1, 4, 5, 1, 6, len(code)) + code
    start = struct.pack(">I3H", 0xCAFEBABE, 0, 49, 13)
    return start + pool + struct.pack(">6H", 0x21, 7, 8, 0, 0, 1) + constructor + b"\0\0"
