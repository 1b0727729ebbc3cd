"""The command line: `motion-style ...` and `blender --command motion_style ...`."""

import argparse
import gc
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from .commands import streams
from .commands.streams import complain
from .core import version
from .core.errors import MotionError, UsageError, system_failures

_GROUPS = ("applying", "clips", "library", "studies")


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    """A pipeline starts `apply` once for each file, so that one loads no other command."""
    parser = argparse.ArgumentParser(
        prog="motion-style", description="Change how a character moves, and keep what it does."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version.NUMBER}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        run: Callable[[argparse.Namespace], int], *parents: argparse.ArgumentParser
    ) -> Callable[..., argparse.Action]:
        made = commands.add_parser(run.__name__.lstrip("_"), help=run.__doc__, description=run.__doc__, parents=parents)
        made.set_defaults(run=run)
        return made.add_argument

    for group in _GROUPS[:1] if list(arguments[:1]) == ["apply"] else _GROUPS:
        import_module(f".commands.{group}", __package__).declare(command)
    return parser


def _with_signed_axes(arguments: Sequence[str]) -> list[str]:
    """argparse would take the axis of `--up -Y` for another option."""
    words: list[str] = []
    for word in arguments:
        is_axis = words[-1:] == ["--up"] and word.upper() in ("-X", "-Y", "-Z")
        words.append(f"{words.pop()}={word}" if is_axis else word)
    return words


def _run(arguments: Sequence[str]) -> int:
    try:
        with system_failures():
            options = _parser(arguments).parse_args(_with_signed_axes(arguments))
            return int(options.run(options))
    except SystemExit as stop:  # from argparse, which has said why
        return int(stop.code or 0)
    except MotionError as error:
        complain(error)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130


def _run_and_print(arguments: Sequence[str]) -> int:
    with streams.forgiving() as output:
        status = _run(arguments)
        if output.failure:
            complain(f"What was printed is lost ({output.failure.strerror}). Send the output elsewhere.")
            return status or 1
        return status


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0 when done, 1 if an input failed, and 2 for wrong usage."""
    if arguments is not None:
        return _run_and_print(arguments)
    # In a process of its own, these save a fifth of a short run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)
    status = _run_and_print(sys.argv[1:])
    if "bpy" not in sys.modules:  # which hangs at exit unless its objects are collected
        gc.freeze()
    return status
