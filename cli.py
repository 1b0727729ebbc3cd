"""The command line: `motion-style ...` and `blender --command motion_style ...`."""

import argparse
from collections.abc import Callable, Sequence

from .commands import applying, clips, library, streams, studies
from .commands.options import AddArgument, complain
from .core.errors import MotionError, UsageError, system_failures


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="motion-style", description="Change how a character moves, and keep what it does."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace], int], *parents: argparse.ArgumentParser) -> AddArgument:
        made = commands.add_parser(run.__name__.lstrip("_"), help=run.__doc__, description=run.__doc__, parents=parents)
        made.set_defaults(run=run)
        return made.add_argument

    for group in (applying, clips, library, studies):
        group.declare(command)
    return parser


def _run(arguments: Sequence[str] | None) -> int:
    try:
        with system_failures():
            options = _parser().parse_args(arguments)
            return int(options.run(options))
    except SystemExit as stop:  # from argparse, which has said why
        return int(stop.code or 0)
    except MotionError as error:
        complain(error)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0 when done, 1 if an input failed, and 2 for wrong usage."""
    with streams.forgiving() as output:
        status = _run(arguments)
        if output.failure:
            complain(f"What was printed is lost ({output.failure.strerror}). Send the output elsewhere.")
            return status or 1
        return status
