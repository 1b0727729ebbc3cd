"""The commands of a perception study."""

import argparse
import json
from pathlib import Path

from ..batch import opening, viewing
from ..core.errors import UsageError
from ..core.formats import files
from ..core.notes import texts
from ..core.study import building, design, tally
from .options import Declare, progress, tell


def _stimuli(options: argparse.Namespace) -> int:
    """Build a study's point-light videos, dot coordinates, tables and trial lists."""
    study = design.read_study(options.study, options.clips)
    encode, programs = (None, {}) if options.no_videos else viewing.video_encoder()
    made = building.build(study, options.output, opening.source_named, encode, programs)
    notes: list[str] = []
    for done, told in enumerate(made, 1):
        notes += texts(told)
        progress(done, len(study.stimuli))
    tell(options.output, [f"{len(study.stimuli)} stimuli in {study.plan.lists} list(s).", *notes])
    return 0


def _tally(options: argparse.Namespace) -> int:
    """Count a study's answers by condition and action, leaving out viewers below chance."""
    if options.output and files.kind(options.output) not in (".csv", ".json"):
        raise UsageError(f"The tally is a table, so '{options.output.name}' must end in .csv or .json.")
    found = tally.tally(options.responses, options.study, options.output)
    print(json.dumps(found, indent=2) if options.json else tally.as_text(found))
    return 0


def declare(command: Declare) -> None:
    add = command(_stimuli)
    add("study", type=Path, metavar="STUDY.toml")
    add("-o", "--output", type=Path, default=Path("stimuli"), metavar="DIR")
    add("--clips", type=Path, metavar="DIR", help="where the clips are, in place of the study's folder")
    add("--no-videos", action="store_true", help="write all but the videos, which need Blender")
    add = command(_tally)
    add("responses", nargs="+", type=Path, metavar="RESPONSES.csv")
    add("--study", type=Path, required=True, metavar="DIR", help="the folder that `stimuli` wrote")
    add("-o", "--output", type=Path, metavar="TABLE", help="also write the table, as .csv or .json")
    add("--json", action="store_true")
