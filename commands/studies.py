"""The commands of a perception study."""

import argparse
import json
from pathlib import Path

from ..batch import opening, viewing
from ..core.errors import UsageError
from ..core.formats import files
from ..core.notes import texts
from ..core.study import building, design, experiment
from ..core.study.counting import printing, tally
from .options import Declare, progress, tell


def _stimuli(options: argparse.Namespace) -> int:
    """Build a study's point-light videos, its experiment for a browser, and its tables."""
    study = design.read_study(options.study, options.clips)
    encode, programs = (None, {}) if options.no_videos else viewing.video_encoder()
    made = building.build(study, options.output, opening.source_named, encode, programs)
    notes: list[str] = []
    for done, told in enumerate(made, 1):
        notes += texts(told)
        progress(done, len(study.stimuli))
    page = options.output / experiment.FOLDER / "index.html"
    to_run = (
        "No videos were written, and the experiment needs them." if options.no_videos else f"To run it, open {page}."
    )
    tell(options.output, [f"{len(study.stimuli)} stimuli in {study.plan.lists} list(s). {to_run}", *notes])
    return 0


def _tally(options: argparse.Namespace) -> int:
    """Count a study's answers by condition and action, with a table and a plot for each question."""
    if options.output and files.kind(options.output) not in (".csv", ".json"):
        raise UsageError(f"The tally is a table, so '{options.output.name}' must end in .csv or .json.")
    found = tally.tally(options.responses, options.study, options.output)
    print(json.dumps(found, indent=2) if options.json else printing.as_text(found))
    if not options.json:
        print(f"Wrote {', '.join(found['written'])}." if options.output else "For tables and plots, add -o tally.csv.")
    return 0


def declare(command: Declare) -> None:
    add = command(_stimuli)
    add("study", type=Path, metavar="STUDY.toml", help=f"or a shipped study: {', '.join(design.SHIPPED)}")
    add("-o", "--output", type=Path, default=Path("stimuli"), metavar="DIR")
    add("--clips", type=Path, metavar="DIR", help="where the clips are, in place of the study's folder")
    add("--no-videos", action="store_true", help="write all but the videos, which need Blender")
    add = command(_tally)
    add("responses", nargs="+", type=Path, metavar="RESPONSES.csv", help="files, or a folder of them")
    add("--study", type=Path, required=True, metavar="DIR", help="the folder that `stimuli` wrote")
    add(
        "-o",
        "--output",
        type=Path,
        metavar="TABLE",
        help="a .csv or .json file, with each question's table and plot beside it",
    )
    add("--json", action="store_true")
