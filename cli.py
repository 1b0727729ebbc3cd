"""The command line: `motion-style ...` and `blender --command motion_style ...`."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from . import jobs
from .core import files, learning, presets, recipe, reference
from .core.analysis.page import write_page
from .core.analysis.quality import Judge, Judging, Quality, can_judge
from .core.analysis.summary import examine
from .core.errors import MotionError, UsageError
from .core.formats.layouts import LAYOUTS
from .core.recipe import Step
from .core.recognition import Corrections
from .core.settings import build


class _PresetName(str):
    pass


def _size(text: str) -> tuple[int, int]:
    width, _, height = text.lower().partition("x")
    if not (width.isdecimal() and height.isdecimal()):
        raise argparse.ArgumentTypeError(f"write it as WIDTHxHEIGHT, such as 960x540, not '{text}'")
    return int(width), int(height)


def _reading_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument_group("how the input is read").add_argument
    add("--action", metavar="NAME", help="which action of an FBX, glTF or .blend file")
    add("--rig", metavar="NAME", help="which armature, if there are several")
    add("--rate", type=float, metavar="FPS", help="the capture's frame rate")
    add("--height", type=float, metavar="METRES", help="how tall the input's character stands")
    add("--floor", type=float, metavar="LEVEL", help="the floor's height, in the file's unit")
    add("--up", choices=("Y", "Z"), type=str.upper, help="the up axis of a capture file")
    add("--layout", choices=LAYOUTS, type=str.lower, help="the joints of a table that has no header")
    add("--no-plant", dest="plant", action="store_false", help="leave a table's feet as the sensor saw them")
    add("--role", action="append", default=[], metavar="ROLE=BONE", help="name a bone, such as left_foot=Bone.012")
    return parser


def _step_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument_group("steps, applied in the order given").add_argument
    add("--step", dest="steps", action="append", metavar="TEXT", help='an effect and its settings: "scale height=1.22"')
    add("--recipe", dest="steps", action="append", type=Path, metavar="FILE", help="the steps in a JSON recipe")
    add("--preset", dest="steps", action="append", type=_PresetName, metavar="NAME", help="a preset's steps")
    add("--amount", type=float, default=1.0, help="how much of each preset, where 1 is all")
    return parser


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="motion-style", description="Change how a character moves, and keep what it does."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    reads, steps = _reading_options(), _step_options()

    def command(run: Callable[[argparse.Namespace], int], *parents: argparse.ArgumentParser) -> Any:
        name = run.__name__.lstrip("_")
        made = commands.add_parser(name, help=run.__doc__, description=run.__doc__, parents=parents)
        made.set_defaults(run=run)
        return made.add_argument

    add = command(_demo, reads)
    add("input", nargs="?", type=Path, metavar="FILE", help="a clip; the sample character if left out")
    add("-o", "--output", type=Path, required=True, metavar="DIR")
    add = command(_apply, steps, reads)
    add("inputs", nargs="+", type=Path, metavar="IN")
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="a file, or a folder for several inputs")
    add("--format", metavar="EXT", help="the type of the results in a folder")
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
    add = command(_render, steps, reads)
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
    command(_effects)
    return parser


def _steps(options: argparse.Namespace) -> list[Step]:
    steps = []
    for item in options.steps or ():
        if isinstance(item, _PresetName):
            steps += presets.find(item).by_amount(options.amount)
        else:
            steps += recipe.load(item) if isinstance(item, Path) else [Step.parse(item)]
    return steps


def _input(path: Path, options: argparse.Namespace) -> jobs.Input:
    if any("=" not in pair for pair in options.role):
        raise UsageError("Write --role as ROLE=BONE, such as left_foot=Bone.012.")
    roles = dict(pair.split("=", 1) for pair in options.role)
    known = Corrections(roles, options.height, options.floor, options.rate, options.up, options.layout, options.plant)
    return jobs.Input(path, known, options.rig, options.action)


def _complain(error: MotionError) -> None:
    print(f"motion-style: {error}", file=sys.stderr)


def _each(inputs: Sequence[Path], work: Callable[[Path], None]) -> int:
    """One broken file does not stop the rest."""
    status = 0
    for path in inputs:
        try:
            work(path)
        except UsageError:
            raise
        except MotionError as error:
            _complain(error)
            status = 1
    return status


def _outputs(inputs: Sequence[Path], output: Path, ending: str | None) -> dict[Path, Path]:
    ending = ending and "." + ending.lower().lstrip(".")
    if len(inputs) == 1 and output.suffix and not output.is_dir():
        if ending and ending != files.kind(output):
            raise UsageError(f"--format {ending[1:]} contradicts the name {output.name}. Leave one of them out.")
        targets = [output]
    elif output.is_file() or (not output.is_dir() and files.kind(output) in (*files.WRITERS, *files.BLENDER_WRITES)):
        raise UsageError(f"The results go into a folder, and {output} names a file. Give a folder.")
    else:
        targets = [output / (path.stem + (ending or files.usual_output(path))) for path in inputs]
    taken = {path.resolve(): "an input" for path in inputs}
    for path, target in zip(inputs, targets, strict=True):
        files.check_writable(target)
        if target.resolve() in taken:
            raise UsageError(
                f"Writing {target} would replace {taken[target.resolve()]}. Choose another name or folder."
            )
        taken[target.resolve()] = f"the result of {path}"
    return dict(zip(inputs, targets, strict=True))


def _tell(written: Path, notes: Sequence[str]) -> None:
    print(f"Wrote {written}", *(f"  {note}" for note in notes), sep="\n")


def _demo(options: argparse.Namespace) -> int:
    """Make a clip a child's, and write a .blend file, a video and a picture of both."""
    for path in jobs.demo(options.input and _input(options.input, options), options.output):
        _tell(path, ())
    return 0


def _apply(options: argparse.Namespace) -> int:
    """Apply steps to files. With no step, convert them."""
    steps, targets = _steps(options), _outputs(options.inputs, options.output, options.format)
    return _each(
        options.inputs, lambda path: _tell(targets[path], jobs.apply(_input(path, options), steps, targets[path]))
    )


def _inspect(options: argparse.Namespace) -> int:
    """Say what is in files, and what was recognised."""
    reports: list[dict[str, Any]] = []
    if options.save_profile and len(options.inputs) > 1:
        raise UsageError("--save-profile measures one clip. Give one input.")
    neutral = options.neutral and jobs.clip_named(options.neutral)

    if options.report and files.kind(options.report) not in (".html", ".htm"):
        raise UsageError(f"The report is a web page, so '{options.report.name}' must end in .html.")
    judge = Judge([jobs.clip_named(name) for name in options.source], build(Judging, vars(options)))
    qualities: list[tuple[str, Quality | None]] = []

    def look_at(path: Path) -> None:
        motion, about_file = jobs.read(_input(path, options))
        with files.naming(path):
            qualities.append((path.name, judge(motion) if can_judge(motion) else None))
            reports.append({"file": str(path), **examine(motion, neutral, qualities[-1][1]), **about_file})
            if options.save_profile:
                presets.save(options.save_profile, learning.profile_steps(motion))

    status = _each(options.inputs, look_at)
    if options.report and qualities:
        write_page(options.report, qualities)
    if not options.json:
        for report in reports:
            print(reference.report_text(report))
    elif reports or len(options.inputs) > 1:
        print(json.dumps(reports if len(options.inputs) > 1 else reports[0], indent=2))
    return status


def _render(options: argparse.Namespace) -> int:
    """Render a clip to a video or pictures."""
    steps, view = (
        _steps(options),
        {"look": options.look, "size": options.size, "time": options.time, "trails": options.trails},
    )
    if options.compare and not steps:
        raise UsageError("--compare shows the input beside the result of steps. Add a --step.")
    if files.kind(options.output) not in (".mp4", ".png"):
        raise UsageError(f"'{options.output.name}' is no name to render to. End it in .mp4 or .png.")
    _tell(options.output, jobs.render(_input(options.input, options), steps, options.output, options.compare, view))
    return 0


def _effects(options: argparse.Namespace) -> int:
    """List the effects and their settings."""
    print(reference.as_text())
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0 when done, 1 if an input failed, and 2 for wrong usage."""
    try:
        options = _parser().parse_args(arguments)
        return int(options.run(options))
    except SystemExit as stop:  # from argparse, which has said why
        return int(stop.code or 0)
    except MotionError as error:
        _complain(error)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    finally:
        sys.stdout.flush()
