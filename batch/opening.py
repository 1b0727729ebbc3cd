"""Opening the command line's inputs and references."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.anatomy.recognition import Corrections, assumptions
from ..core.clip.motion import Motion
from ..core.clip.names import matches
from ..core.errors import MotionError, UsageError, suggestion
from ..core.formats import asset_files, files, scenery_files
from ..core.formats.assets import rigs
from ..core.formats.files import split_reference
from ..core.formats.source import Source
from ..core.notes import texts
from ..core.recipes.rules import Rule
from ..core.recipes.step import Step
from ..core.world.scenery import Scenery
from . import quiet
from .tasks import Input

if TYPE_CHECKING:
    from bpy.types import Object

    from ..bridge.data.tracks import Track


def reading_notes(source: Source) -> list[str]:
    return texts([*source.notes, *assumptions(source.motion)])


def _settle_steps(given: Input, rig: "Object") -> list[str]:
    """Refresh or apply those that the chosen actions have already, if that was asked for."""
    from .. import api
    from ..bridge.data.tracks import track_of
    from ..bridge.edit import move_sets
    from ..bridge.history import stepped
    from ..bridge.io import inputs

    tracks, notes = list(filter(stepped.has_steps, move_sets.chosen(rig, given.actions))), list[str]()
    if given.refresh or given.apply_steps:
        active = track_of(rig.animation_data)
        for _ in move_sets.each_playing(rig, tracks, active):
            notes += api.refresh(rig).notes if given.refresh else ()
            notes += api.apply_steps(rig).notes if given.apply_steps else ()
        if rig.animation_data and active is None:  # only its strips played
            rig.animation_data.action = None
    return notes + texts(inputs.warnings(rig, tracks))


def open_input(given: Input, one_clip: bool = False) -> tuple["Object", list["Track"], list[str]]:
    """The input's character in an emptied Blender, its chosen actions, and notes.

    Where only `one_clip` is wanted and none is named, that is what the character plays.
    """
    from .. import api
    from ..bridge.edit import move_sets
    from ..bridge.rig import nla
    from . import headless

    known = given.known
    if given.is_capture:
        source = files.read(given.path, known)
        rig = headless.open_source(source, given.path.stem, known)
        return rig, move_sets.chosen(rig), reading_notes(source)
    rig = headless.open_file(given.path.absolute(), given.rig)
    api.correct_rig(
        rig, roles=known.roles, height=known.height, floor=known.floor, rate=known.rate, hold=known.hold or None
    )
    flattens = given.flatten or (one_clip and not given.actions and nla.is_mixed(rig))
    notes = _settle_steps(given, rig)
    notes += api.flatten_nla(rig).notes if flattens else ()
    clips = move_sets.chosen(rig)[:1] if flattens else move_sets.chosen(rig, given.actions)
    if given.bake:
        rig = headless.baked(rig, clips[:1])
        clips = move_sets.chosen(rig)[:1]
    return rig, clips, notes


def first_of(names: Sequence[str]) -> str:
    return f"Of {len(names)} actions this is '{names[0]}'. Choose another with --action."


def is_capture(name: str) -> bool:
    return files.kind(Path(name)) in files.READERS


def file_of(reference: str) -> Path:
    return Path(split_reference(reference)[0])


def reference_files(steps: Iterable[Step]) -> list[Path]:
    return [file_of(name) for step in steps for name in (*step.references(), *step.named_sources())]


def source_named(name: str, known: Corrections | None = None) -> Source:
    if is_capture(name):
        return files.read_reference(name, known)
    if asset_files.is_asset(file_of(name)):
        return Source(asset_files.clip_in(file_of(name), split_reference(name)[1], known))
    with quiet.blender():
        from ..bridge.io import references
        from . import headless

        headless.start()
        return Source(references.load(name))


def scenery_named(name: str, kind: str) -> Scenery:
    place, part = split_reference(name)
    if files.kind(Path(place)) != ".blend":
        return scenery_files.read(name, kind)
    with quiet.blender():
        from . import headless

        return headless.scenery_in(Path(place).absolute(), part, kind)


def clip_named(name: str) -> Motion:
    return source_named(name).motion


def unmatched(patterns: Sequence[str], inputs: Sequence[Input]) -> list[str]:
    """A sentence for each that fits no file and no clip. Where only Blender knows the clips, any may."""
    names = [given.path.stem for given in inputs]
    for given in inputs:
        if all(any(matches(name, pattern) for name in names) for pattern in patterns):
            return []
        with suppress(MotionError):  # its own task says why
            if given.needs_blender:
                return []
            names += rigs.unique(clip.name for clip in asset_files.read(given.path).clips) if given.is_asset else ()
    lacking = [pattern for pattern in patterns if not any(matches(name, pattern) for name in names)]
    return [f"No action or file matches '{pattern}'. {suggestion(pattern, names)}".strip() for pattern in lacking]


def sparing(skip: Sequence[str], additive: Sequence[str], inputs: Sequence[Input]) -> list[Rule]:
    """A name that no clip has is a slip, which would style what was to be spared."""
    if slips := unmatched([*skip, *additive], inputs):
        raise UsageError(slips[0])
    return [Rule(tuple(skip), skip=True)] * bool(skip) + [Rule(tuple(additive), additive=True)] * bool(additive)
