"""Pairing the clips of files with those of their results, for the review page."""

from collections.abc import Sequence
from pathlib import Path

from ..core.anatomy.recognition import Corrections
from ..core.errors import MotionError, UsageError
from ..core.formats import asset_files, files
from ..core.formats.disk import writing
from ..core.formats.disk.overwriting import Guard
from ..core.notes import listed
from ..core.review import skins
from ..core.review.writing import Shown, write_review
from . import in_core
from .tasks import Input, Task

FilePair = tuple[Sequence[Input], Input]  # a result, after the sources of its clips


def check(read: Sequence[Path], page: Path, guard: Guard) -> None:
    if files.kind(page) not in (".html", ".htm"):
        raise UsageError(f"The review is a web page, so '{page.name}' must end in .html.")
    for path in read:
        if files.kind(path) == ".blend":
            raise UsageError(f"A review is made without Blender, and cannot show {path.name}. Use glTF, FBX or BVH.")
    guard.claim(page, "the review")
    writing.check_place(page)


def _clips(given: Input) -> dict[str, Shown]:
    with files.naming(given.path):
        if given.needs_blender:
            raise MotionError("Only Blender reads this file. Export it as glTF or as a binary FBX.")
        if given.is_capture:
            motion = files.read(given.path, given.known).motion
            return {"": Shown(motion, skins.of_bones(motion))}
        character = given.character()
        figure = skins.of_character(character)
        return {name: Shown(motion, figure) for name, motion in in_core.motions_of(character, given.actions).items()}


def write(page: Path, file_pairs: Sequence[FilePair], notes: Sequence[str] = ()) -> None:
    """A clip's source has its name, or is the only clip of the file of its name."""
    pairs, unpaired = {}, []
    for sources, result in file_pairs:
        before: dict[str, Shown] = {}
        for source in sources:
            clips = _clips(source)
            before = clips | (dict.fromkeys([source.path.stem], *clips.values()) if len(clips) == 1 else {}) | before
        after = _clips(result)
        for name, shown in after.items():
            label = name if len(file_pairs) == 1 and name else result.path.stem + f"#{name}" * (len(after) > 1)
            if found := before.get(name) or (len(after) == 1 and next(iter(before.values()), None)):
                pairs[label] = found, shown
            elif not sources[0].actions:
                unpaired.append(label)
    if not pairs:
        raise MotionError("No clip of the result has a source of its name. Give the source first, and then its result.")
    write_review(page, pairs, [*notes, *[f"Not shown, for want of a source: {listed(unpaired)}."] * bool(unpaired)])


def of_tasks(tasks: Sequence[Task], page: Path) -> None:
    def pair(task: Task) -> FilePair:
        on_character = task.with_hold_on_character()
        has_meshes = asset_files.family(task.output) and not task.animation_only
        hold = tuple(task.given.known.hold) if has_meshes and not task.is_in_a_set else ()
        return on_character.inputs, Input(task.output, Corrections(hold=hold))

    write(page, [pair(task) for task in tasks])
