"""Checks of what a sandbox needs."""

import ctypes
import os
import shutil
import subprocess
from collections.abc import Iterator

from seatproxy.errors import Error
from seatproxy.linux import confinement

from .finding import PATIENCE_SECONDS, Finding, lacking

_TRIAL = ("--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "true")


def examine() -> Iterator[Finding]:
    if missing := list(_missing_packages()):
        detail = f"Sandboxed launches are refused, for want of {' and '.join(missing)}."
        yield lacking("sandbox", "warning", detail, *missing)
        return
    try:
        confinement.call_filter()
        trial = subprocess.run(
            [*confinement.bubblewrap(), *_TRIAL],
            capture_output=True,
            errors="replace",
            env={"PATH": os.defpath},
            timeout=PATIENCE_SECONDS,
            check=False,
        )
    except Error as error:
        yield Finding("sandbox", "warning", "Sandboxed launches are refused.", str(error))
        return
    except (OSError, subprocess.TimeoutExpired) as error:
        trial = subprocess.CompletedProcess([], 1, "", str(error))
    if trial.returncode:
        detail = f"bubblewrap cannot make one: {trial.stderr.strip()}"
        yield Finding("sandbox", "warning", detail, confinement.ALLOW_NAMESPACES)
        return
    try:
        confinement.network_filter()
    except Error as error:
        yield Finding("sandbox", "ok", f"bubblewrap made one. It cannot be given the network. {error}")
    else:
        yield Finding("sandbox", "ok", "bubblewrap made one. It can be given the network.")


def _missing_packages() -> Iterator[str]:
    if not shutil.which("bwrap"):
        yield "bubblewrap"
    try:
        ctypes.CDLL("libseccomp.so.2")
    except OSError:
        yield "libseccomp2"
