"""All the commands, under one name."""

import sys

import click

from . import (
    attach,
    audit,
    batches,
    declared,
    doctor,
    eval,
    guarded,
    inspect,
    looking,
    record,
    run,
    seats,
    signals,
    tools,
    webdriver,
)


class _Group(click.Group):
    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except KeyboardInterrupt:  # which click would turn into status 1
            sys.exit(signals.INTERRUPTED)


@click.group(
    cls=_Group,
    commands=[
        *(seats.launch, attach.attach, run.run, seats.spawn, seats.list_seats, seats.quit_app, seats.stop),
        *(looking.screenshot, looking.clipboard, guarded.observe, guarded.act),
        *(*declared.DECLARED.values(), batches.batch, batches.steps),
        *(audit.audit, inspect.inspect, webdriver.webdriver),
        *(doctor.doctor, eval.evaluate, record.record, tools.mcp, tools.trace, tools.watch),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="seatproxy")
def group() -> None:
    """A private mouse, keyboard and screenshot for one Linux desktop app.

    \b
      seatproxy launch -- gnome-calculator
      seatproxy type '6*7=' --screenshot shot.png
      seatproxy click --role button --name Undo
      seatproxy stop

    Coordinates are pixels of the screenshot, from its top left corner. Results are JSON on stdout.
    The exit status is 0 for success, 1 for a refusal or failure, whose reason is on stderr, 2 for
    bad syntax, and 130 after Ctrl+C.
    """
