"""What a character is and plays, and its files."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from typing import Any

from bpy.types import Action, Object

from ..bridge.convert import reading
from ..bridge.data import current
from ..bridge.data.results import Result
from ..bridge.data.tracks import track_of
from ..bridge.data.transaction import Transaction
from ..bridge.edit import baking, judgement, move_sets, retargeting
from ..bridge.edit.live import adjusting
from ..bridge.io import exporting, importing, inputs, references
from ..bridge.preview import sample_set, samples
from ..bridge.rig import characters, corrections, flattening, nla
from ..core.analysis.summary import examine
from ..core.anatomy.hand.props import holding
from ..core.anatomy.recognition import Corrections
from ..core.display import sample
from ..core.errors import system_failures
from ..core.formats import files
from .changing import update_steps
from .common import FilePath, after_change, choice, full_path


def inspect(
    rig: Object | None = None, *, neutral: str | None = None, sources: Sequence[str] = (), **judging: Any
) -> dict[str, Any]:
    """What was recognised and measured about the active action. `judging` is profile, strictness, loop, tracker."""
    rig = characters.require_rig(rig)
    track = nla.track_in_hand(rig)
    model = references.load(neutral, rig) if neutral else None
    with flattening.mix_as_action(rig):
        take = reading.read(rig)
        found = examine(take.motion, model, judgement.quality_of(take, sources, judging))
    return {"rig": rig.name, "action": track.action.name if track else None, **found}


def correct_rig(
    rig: Object | None = None,
    *,
    roles: Mapping[str, str] | None = None,
    height: float | None = None,
    floor: float | None = None,
    rate: float | None = None,
    hold: str | Sequence[str] | None = None,
    reset: bool = False,
) -> None:
    """Overrule recognition. What is left out stays as it was, unless `reset` drops earlier corrections.

    `hold` says what is in the hands, as `--hold` does. With an empty one, that is every mesh on them that shows.
    """
    rig = characters.require_rig(rig)
    old = Corrections() if reset else corrections.load(rig)
    bones = {role: bone for role, bone in {**old.roles, **(roles or {})}.items() if bone}
    new = Corrections(bones, height, old.floor if floor is None else floor, old.rate if rate is None else rate)
    things = old.hold if hold is None else [own for own in ([hold] if isinstance(hold, str) else hold) if own]
    new = dataclasses.replace(new, hold=things)
    motion = reading.read(rig, evaluate=bool(hold), known=new).motion
    holding(motion, things if hold else ())  # refuses a name that is none of its props
    kept_unit = None if reset else corrections.corrected_unit(rig)
    corrections.save(rig, dataclasses.replace(new, height=None), motion.setup.unit if height else kept_unit)


def make_local(rig: Object | None = None) -> None:
    """Give the character its own copy of a linked action, so that it can be edited."""
    characters.make_action_local(characters.require_rig(rig))


def bake_copy(rig: Object | None = None) -> Object:
    """A copy beside the character, with its constraints baked into plain keys."""
    return baking.bake_copy(characters.require_rig(rig))


@system_failures()
def load_motion(
    source: FilePath | Object | Action,
    rig: Object | None = None,
    *,
    whole_frames: bool = True,
    fit_range: bool = True,
    **settings: Any,
) -> Result:
    """Put the clip of a file, an armature or an action on the character, as a new action. `settings` are retarget's."""
    rig = characters.require_rig(rig)
    name = source.name if isinstance(source, Object | Action) else os.fspath(source)
    return after_change(retargeting.load(rig, name, settings | {"whole_frames": whole_frames}), fit_range)


def play_action(name: str, rig: Object | None = None, *, fit_range: bool = False) -> None:
    """Make one of the character's actions the active one, with its props and shape keys."""
    rig = characters.require_rig(rig)
    move_sets.pick(rig, name)
    after_change(Result(rig, ()), fit_range)


@system_failures()
def flatten_nla(rig: Object | None = None) -> Result:
    """Turn the mix of the character's NLA strips into its active action. The strips stay, on muted tracks."""
    rig = characters.require_rig(rig)
    with Transaction() as transaction:
        return after_change(Result(rig, tuple(flattening.flatten(rig, transaction))))


def fit_scene_range(rig: Object | None = None) -> None:
    """Have the scene play just what the character does, and the other characters in it."""
    adjusting.fit_range(characters.require_rig(rig))


def import_motion(
    filepath: FilePath,
    *,
    use_file_rate: bool = False,
    rate: float | None = None,
    height: float | None = None,
    up: str | None = None,
    layout: str | None = None,
    plant_feet: bool = True,
    fit_range: bool = True,
    subject: str | None = None,
    marker_map: FilePath | None = None,
    markers_only: bool = False,
) -> Result:
    """Add the file's character to the scene and make it active."""
    up = up and choice("up axis", up, ["x", "y", "z", "-x", "-y", "-z"]).upper()
    known = Corrections(
        height=height,
        rate=rate,
        up=up,
        layout=layout and layout.lower(),
        plant=plant_feet,
        subject=subject,
        marker_map=str(full_path(marker_map)) if marker_map else None,
        markers=markers_only,
    )
    result = importing.import_file(full_path(filepath), known, use_file_rate)
    if fit_range:
        adjusting.fit_range(result.rig)
    return result


def export_motion(
    filepath: FilePath,
    rig: Object | None = None,
    *,
    all_actions: bool = False,
    into_original: bool = False,
    animation_only: bool = False,
    fps: float | None = None,
    events: bool = False,
) -> Result:
    """Write the character with its active action, or all. The name's ending chooses the format.

    With `into_original` the result is a copy of the glTF or FBX file that the character was imported from.
    """
    rig, path = characters.require_rig(rig), full_path(filepath)
    options = exporting.Options(all_actions, animation_only, fps, into_original, events)
    if files.kind(path) == ".blend":
        return Result(rig, tuple(exporting.export_file(rig, path, options)))
    if adjusting.is_behind(rig):
        update_steps(rig)
    mixed = [] if all_actions or not nla.is_mixed(rig) else inputs.warnings(rig, nla.playing_tracks(rig))
    with nla.strip_as_action(rig) if all_actions else flattening.mix_as_action(rig):
        return Result(rig, (*exporting.export_file(rig, path, options), *mixed))


def add_sample(clip: str = "walk") -> Object:
    """Add the sample character, playing its walk, jump, wave, kick or sit."""
    clip = choice("sample clip", clip, list(sample.CLIPS))
    first_in_scene = not any(track_of(obj.animation_data) for obj in current.scene().objects)
    rig = samples.add_sample(clip)
    if first_in_scene:
        adjusting.fit_range(rig)
    return rig


def add_sample_set() -> dict[str, Object]:
    """Add uneven "ground", a curved "path", and a "bench" with a "mark" on it, to try Follow and Adapt with."""
    return sample_set.add_set()
