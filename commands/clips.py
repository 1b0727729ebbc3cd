"""Looking at clips: demo, inspect, review and render."""

import argparse
import json
from pathlib import Path

from ..batch import opening, planning, reviewing, viewing
from ..batch.tasks import Input
from ..core.analysis.quality import Judge, Judging, Quality, can_judge
from ..core.analysis.summary import examine
from ..core.anatomy.recognition import Corrections
from ..core.errors import UsageError
from ..core.formats import files
from ..core.formats.disk import frame_names, writing
from ..core.formats.disk.overwriting import Guard
from ..core.formats.quality_page import write_page
from ..core.notes import listed
from ..core.recipes import learning, presets
from ..core.settings import build
from . import manual
from .options import Declare, each, files_behind, given_input, given_steps, reading_options, step_options, tell


def _size(text: str) -> tuple[int, int]:
    width, _, height = text.lower().partition("x")
    if not (width.isdecimal() and height.isdecimal()):
        raise argparse.ArgumentTypeError(f"write it as WIDTHxHEIGHT, such as 960x540, not '{text}'")
    return int(width), int(height)


def _demo(options: argparse.Namespace) -> int:
    """Make a clip a child's, and write a .blend file, a video and a picture of both."""
    given = options.input and given_input(options.input, options)
    for path in viewing.demo(given, options.output):
        tell(path)
    return 0


def _check_report(options: argparse.Namespace) -> None:
    if files.kind(options.report) not in (".html", ".htm"):
        raise UsageError(f"The report is a web page, so '{options.report.name}' must end in .html.")
    references = [opening.file_of(name) for name in (options.neutral, *options.source) if name]
    Guard([*options.inputs, *references]).claim(options.report)
    writing.check_place(options.report)


def _inspect(options: argparse.Namespace) -> int:
    """Say what is in files, and what was recognised."""
    if options.save_profile and len(options.inputs) > 1:
        raise UsageError("--save-profile measures one clip. Give one input.")
    if options.report:
        _check_report(options)
    neutral = options.neutral and opening.clip_named(options.neutral)
    judge = Judge([opening.clip_named(name) for name in options.source], build(Judging, vars(options)))
    reports: list[dict[str, object]] = []
    qualities: list[tuple[str, Quality | None]] = []

    def look_at(path: Path) -> None:
        motion, about_file = viewing.read(given_input(path, options))
        with files.naming(path):
            quality = judge(motion) if can_judge(motion) else None
            qualities.append((path.name, quality))
            reports.append({"file": str(path), **examine(motion, neutral, quality), **about_file})
            if options.save_profile:
                presets.save(options.save_profile, learning.profile_steps(motion))

    status = each(options.inputs, look_at)
    if options.report and qualities:
        write_page(options.report, qualities)
    if not options.json:
        for report in reports:
            print(manual.report_text(report))
    elif reports or len(options.inputs) > 1:
        print(json.dumps(reports if len(options.inputs) > 1 else reports[0], indent=2))
    return status


def _review(options: argparse.Namespace) -> int:
    """Write a web page that plays each result beside its source, the worst first."""
    sources, results = (planning.inputs_in([path]) for path in (options.before, options.after))
    results = [path for path in results if files.kind(path) != ".csv"] or results  # a batch's summary
    reviewing.check([*sources, *results], options.output, Guard([*sources, *results]))
    by_name = {path.stem: [given_input(path, options)] for path in sources}
    notes, hold = [], tuple(options.hold)
    if options.after.is_dir():
        if lacking := [path.name for path in results if path.stem not in by_name]:
            notes.append(f"Not shown, for want of a source: {listed(lacking)}.")
        pairs = [(by_name[path.stem], Input(path, Corrections(hold=hold))) for path in results if path.stem in by_name]
    else:
        own = by_name.get(options.after.stem) or [given for named in by_name.values() for given in named]
        pairs = [(own, Input(options.after, Corrections(hold=hold), options.rig))]
    reviewing.write(options.output, pairs, notes)
    tell(options.output, notes)
    return 0


def _render(options: argparse.Namespace) -> int:
    """Render a clip to a video or pictures."""
    steps = given_steps(options)
    if options.compare and not steps:
        raise UsageError("--compare shows the input beside the result of steps. Add a --step.")
    if files.kind(options.output) not in (".mp4", ".png"):
        raise UsageError(f"'{options.output.name}' is no name to render to. End it in .mp4 or .png.")
    guard = Guard([options.input, *files_behind(steps, options)])
    for path in frame_names.at_stake(options.output):
        guard.claim(path)
    view = viewing.View(options.look, options.size, options.time, options.trails, options.compare)
    notes = viewing.render(given_input(options.input, options), steps, options.output, view)
    tell(options.output, notes)
    return 0


def declare(command: Declare) -> None:
    reads = reading_options()
    add = command(_demo, reads)
    add("input", nargs="?", type=Path, metavar="FILE", help="a clip; the sample character if left out")
    add("-o", "--output", type=Path, required=True, metavar="DIR")
    add = command(_inspect, reads)
    add("inputs", nargs="+", type=Path, metavar="IN")
    add("--json", action="store_true", help="one object for one input, a list for several")
    add("--neutral", metavar="FILE", help="the clip to measure expressivity against, in place of the baseline")
    add(
        "--source",
        action="append",
        default=[],
        metavar="FILE",
        help="a clip that the input was made from, to judge it by",
    )
    add(
        "--profile",
        default="default",
        choices=("default", "reitsma"),
        help="which limits grade force, torque and speed",
    )
    add("--tracker", action="store_true", help="take those three from a body with mass that follows the clip")
    add("--strictness", type=float, default=1.0, help="2 halves every limit")
    add("--loop", action="store_true", help="judge the seam, even if the ends are far from meeting")
    add(
        "--report",
        nargs="?",
        const=Path("quality.html"),
        type=Path,
        metavar="PAGE",
        help="write an HTML page with plots",
    )
    add("--save-profile", metavar="NAME", help="save how the input gestures as a preset")
    add = command(_review, reads)
    add("before", type=Path, metavar="BEFORE", help="a file or a folder")
    add("after", type=Path, metavar="AFTER", help="its result")
    add("-o", "--output", type=Path, required=True, metavar="PAGE", help="the .html file to write")
    add = command(_render, step_options(), reads)
    add("input", type=Path, metavar="IN")
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help="OUT.mp4, OUT.png, or OUT_####.png for every frame",
    )
    add("--look", choices=("manikin", "points", "skin"), default="manikin")
    add("--compare", action="store_true", help="stand the input beside the result of the steps")
    add("--trails", action="store_true", help="draw the paths of hands, feet and head, coloured by speed")
    add("--size", type=_size, default=(960, 540), metavar="WxH")
    add("--time", type=float, metavar="SECONDS", help="the moment of a single picture; the middle if left out")
