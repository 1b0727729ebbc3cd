"""The command line: `motion-style ...` and `blender --command motion_style ...`."""

import argparse
import sys
from collections.abc import Callable, Sequence
from typing import Any

from .commands import applying, clips, library, studies
from .commands.options import complain
from .core.errors import MotionError, UsageError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="motion-style", description="Change how a character moves, and keep what it does."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace], int], *parents: argparse.ArgumentParser) -> Any:
        made = commands.add_parser(run.__name__.lstrip("_"), help=run.__doc__, description=run.__doc__, parents=parents)
        made.set_defaults(run=run)
        return made.add_argument

    for group in (applying, clips, library, studies):
        group.declare(command)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0 when done, 1 if an input failed, and 2 for wrong usage."""
    try:
        options = _parser().parse_args(arguments)
        return int(options.run(options))
    except SystemExit as stop:  # from argparse, which has said why
        return int(stop.code or 0)
    except MotionError as error:
        complain(error)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    finally:
        sys.stdout.flush()
