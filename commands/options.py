"""What the commands share."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol, TypeAlias

from ..batch import opening
from ..batch.tasks import Input
from ..core.anatomy.hand.props import HOLD_HELP
from ..core.anatomy.recognition import Corrections
from ..core.errors import MotionError, UsageError
from ..core.formats import files
from ..core.formats.fitting.layouts import LAYOUTS
from ..core.recipes import presets, recipe
from ..core.recipes.rules import Rule
from ..core.recipes.step import Step, words_of
from .streams import complain

AddArgument: TypeAlias = Callable[..., argparse.Action]
_BAR_WIDTH = 30  # characters


class Declare(Protocol):
    def __call__(self, run: Callable[[argparse.Namespace], int], *parents: argparse.ArgumentParser) -> AddArgument:
        """Add the command that is named and described as the function is. Returns its `add_argument`."""


class _PresetName(str):
    pass


def reading_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument_group("how the input is read").add_argument
    add("--action", action="append", default=[], metavar="NAME", help="which actions of a file; * stands for anything")
    add("--rig", metavar="NAME", help="which armature, if there are several")
    add("--bake", action="store_true", help="work on an FK copy of a rig with constraints")
    add("--flatten-nla", action="store_true", help="work on the mix of a .blend file's NLA strips, as one action")
    add("--refresh", action="store_true", help="have a .blend file's steps read their clips and objects again")
    add("--apply-steps", action="store_true", help="make the result of a .blend file's steps its new original")
    add("--rate", type=float, metavar="FPS", help="the capture's frame rate")
    add("--height", type=float, metavar="METRES", help="how tall the input's character stands")
    add("--floor", type=float, metavar="LEVEL", help="the floor's height, in the file's unit")
    add("--up", choices=("X", "Y", "Z", "-X", "-Y", "-Z"), type=str.upper, help="the up axis of a capture file")
    add("--layout", choices=LAYOUTS, type=str.lower, help="the joints of a table that has no header")
    add("--no-plant", dest="plant", action="store_false", help="leave the feet of keypoints and poses unlocked")
    add("--subject", metavar="NAME", help="whose points, in a file of several people")
    add("--map", type=Path, metavar="FILE", help="which landmark each marker is, in lines such as 'M12 = left knee'")
    add("--markers", action="store_true", help="take a file's points as they are, and fit no body")
    add("--role", action="append", default=[], metavar="ROLE=BONE", help="name a bone, such as left_foot=Bone.012")
    add("--hold", action="append", default=[], metavar="THING", help=f"what is in the hands: {HOLD_HELP}")
    return parser


def step_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument_group("steps, applied in the order given").add_argument
    add("--step", dest="steps", action="append", metavar="TEXT", help='an effect and its settings: "scale height=1.22"')
    add("--recipe", dest="steps", action="append", type=Path, metavar="FILE", help="the steps in a JSON recipe")
    add("--preset", dest="steps", action="append", type=_PresetName, metavar="NAME", help="a preset's steps")
    add("--amount", type=float, default=1.0, help="how much of each preset, where 1 is all")
    return parser


def given_recipe(options: argparse.Namespace) -> tuple[list[Step], list[Rule]]:
    steps, rules = list[Step](), list[Rule]()
    for item in options.steps or ():
        if isinstance(item, _PresetName):
            steps += presets.find(item).by_amount(options.amount)
        elif isinstance(item, Path):
            found = recipe.read(item, presets.steps_of)
            steps, rules = steps + found.steps, rules + list(found.rules)
        else:
            steps += presets.steps_of(*words_of(item))
    return steps, rules


def given_steps(options: argparse.Namespace) -> list[Step]:
    steps, rules = given_recipe(options)
    if rules:
        raise UsageError("A recipe with rules for some clips works only in apply. Give one without them.")
    return steps


def files_behind(steps: Sequence[Step], options: argparse.Namespace) -> list[Path]:
    """The recipes and presets that the steps were given in, and the clips that they refer to."""
    given = options.steps or ()
    recipes = [item for item in given if isinstance(item, Path)]
    names = {item for item in given if isinstance(item, _PresetName)} | {
        step.preset.use.name for step in steps if step.preset
    }
    preset_files = [path for path, _ in presets.stamp() if path.stem.casefold() in {name.casefold() for name in names}]
    return [*recipes, *preset_files, *opening.reference_files(steps)]


def given_roles(options: argparse.Namespace) -> list[tuple[str, str]]:
    if any("=" not in pair for pair in options.role):
        raise UsageError("Write --role as ROLE=BONE, such as left_foot=Bone.012.")
    return [tuple(pair.split("=", 1)) for pair in options.role]


def given_input(path: Path, options: argparse.Namespace) -> Input:
    known = Corrections(
        roles=dict(given_roles(options)),
        height=options.height,
        floor=options.floor,
        rate=options.rate,
        up=options.up,
        layout=options.layout,
        plant=options.plant,
        subject=options.subject,
        marker_map=options.map and str(options.map.absolute()),
        markers=options.markers,
        hold=tuple(options.hold),
    )
    of_steps = options.refresh, options.apply_steps
    if any(of_steps) and files.kind(path) != ".blend":
        raise UsageError(f"Only a .blend file holds steps, so leave out --refresh and --apply-steps for {path.name}.")
    return Input(path, known, options.rig, tuple(options.action), options.bake, options.flatten_nla, *of_steps)


def each(inputs: Sequence[Path], work: Callable[[Path], None]) -> int:
    """One broken file does not stop the rest."""
    status = 0
    for path in inputs:
        try:
            work(path)
        except UsageError:
            raise
        except MotionError as error:
            complain(error)
            status = 1
    return status


def tell(written: Path, notes: Sequence[str] = ()) -> None:
    print(f"Wrote {written}", *(f"  {note}" for note in notes), sep="\n")


def clear_progress() -> None:
    progress(1, 1)


def progress(done: int, total: int) -> None:
    """A bar that the next line overwrites. Only a terminal gets it."""
    if sys.stderr.isatty():
        filled = "#" * (_BAR_WIDTH * done // total)
        bar = f"[{filled:{_BAR_WIDTH}}] {done}/{total}" if done < total else ""
        print(f"\r{bar:48}\r", end="", file=sys.stderr, flush=True)
