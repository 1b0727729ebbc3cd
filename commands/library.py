"""The commands that list effects and keep presets."""

import argparse
from pathlib import Path

from ..batch import opening
from ..core.errors import UsageError
from ..core.formats.disk.overwriting import Guard
from ..core.recipes import learning, presets
from . import manual
from .options import Declare, given_steps, step_options, tell
from .streams import complain

_WORDS = {
    "list": "",
    "save": "NAME",
    "save-style": "NAME NEUTRAL STYLED",
    "rename": "NAME NEW_NAME",
    "delete": "NAME",
    "import": "FILE",
    "export": "NAME FILE",
}


def _effects(options: argparse.Namespace) -> int:
    """List the effects and their settings."""
    print(manual.as_text())
    return 0


def _presets(options: argparse.Namespace) -> int:
    """List the presets, or change your own."""
    match [options.verb, *options.words]:
        case ["list"]:
            found, problems = presets.library()
            print(*(f"{preset.name:16} {preset.description}".rstrip() for preset in found), sep="\n")
            print(f"\nYour own are in {presets.folder()}")
            for problem in problems:
                complain(problem)
        case ["save", name]:
            steps = [step.relative_to(Path()) for step in given_steps(options)]
            tell(presets.save(name, steps, replace=options.replace))
        case ["save-style", name, neutral, styled]:
            path = learning.save_style(name, neutral, styled, opening.clip_named, options.replace)
            remark = presets.find(name).description
            tell(path, [remark] if remark else [])
        case ["rename", name, new_name]:
            tell(presets.rename(name, new_name))
        case ["delete", name]:
            presets.delete(name)
        case ["import", path]:
            tell(presets.import_file(Path(path)))
        case ["export", name, path]:
            library_files = [file for file, _ in presets.stamp()]
            Guard(library_files).claim(Path(path))
            tell(presets.export_file(name, Path(path)))
        case _:
            raise UsageError(f"Write it as: presets {options.verb} {_WORDS[options.verb]}".strip() + ".")
    return 0


def declare(command: Declare) -> None:
    command(_effects)
    add = command(_presets, step_options())
    add(
        "verb",
        nargs="?",
        default="list",
        choices=_WORDS,
        metavar="VERB",
        help="; ".join(f"{verb} {words}".strip() for verb, words in _WORDS.items()),
    )
    add("words", nargs="*", metavar="WORD")
    add("--replace", action="store_true", help="save over your preset of that name")
