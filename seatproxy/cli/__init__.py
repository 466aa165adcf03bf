"""The `seatproxy` command. Each command imports what it needs when it runs, to keep start-up short."""

import gc
import sys

from ..errors import Error
from .signals import INTERRUPTED

__all__ = ["main"]


def main() -> None:
    # Collecting garbage while importing, and again at exit, would be a sixth of a command's time.
    gc.set_threshold(50_000)
    try:
        from .common import complain
        from .group import group

        group(prog_name="seatproxy")
    except (Error, OSError) as error:
        complain("\n".join([str(error), *getattr(error, "__notes__", [])]))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()
