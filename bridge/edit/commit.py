"""One step on one action: read, run, plan, and only then write."""

from contextlib import nullcontext
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ...core.analysis.quality import worsening
from ...core.anatomy import body_parts
from ...core.clip.edit import Edit
from ...core.clip.timing import TimeMap
from ...core.effects import scope
from ...core.errors import MotionError
from ...core.maths.vectors import Array
from ...core.notes import texts
from ...core.recipes import runner
from ...core.recipes.step import Step
from ..convert import reading, reshaping, rigify_controls, writing
from ..convert.reading import Take
from ..data import current, key_timing, keys
from ..data.tracks import Track, track_of
from ..history import object_scale, records
from ..io import references
from ..rig import characters, contact_marks, evaluation, rigify
from ..rig.binding import is_carried

OTHER_ACTIONS = "The other actions keep their timing. Apply to Actions changes them all."


def refresh(rig: Object) -> None:
    """Show the new keys: Blender does not notice bulk writes."""
    for block in (block for obj in characters.parts(rig) for block in characters.animatable(obj)):
        if track := track_of(block.animation_data):
            track.action.update_tag()
    rig.update_tag(refresh={"OBJECT", "DATA", "TIME"})
    current.view_layer().update()
    current.redraw()


def _retime(take: Take, tracks: list[Track], time_map: TimeMap) -> None:
    start, fps = take.frames[0], take.fps

    def to_frames(frames: Array) -> Array:
        return np.asarray(start + fps * time_map((frames - start) / fps))

    kept = (start + fps * time_map.source[0], start + fps * time_map.source[-1]) if time_map.cuts else None
    modes = {joint.path(joint.properties[1]): joint.owner.rotation_mode for joint in take.joints}
    key_timing.mend_rotations(tracks[0], modes, max(1.01, reading.WIDEST_SAMPLING * fps * 0.99))
    for track in tracks:
        if kept:
            key_timing.cut(track, *kept)
        key_timing.move_keys(track, to_frames)
    for action in {track.action for track in tracks}:
        if records.owns_action(tracks, action):
            key_timing.move_markers_and_range(action, to_frames, kept)


def _side_effects(rig: Object, track: Track, edit: Edit, resized: bool) -> list[str]:
    notes = characters.layers_note(rig)
    sharing = [obj.name for obj in bpy.data.objects if obj != rig and characters.holds(obj, track)]
    if sharing:
        notes.append(f"'{sharing[0]}' plays the same action, and changes with it.")
    if edit.scale != 1 and is_carried(rig):
        notes.append("Travel that comes from a parent or a constraint was not scaled.")
    if resized and any(
        records.record_of(other).size != object_scale.size_of(rig) for other in characters.clips(rig) if other != track
    ):
        notes.append(OTHER_ACTIONS)
    return notes


def _for_rigify(step: Step, take: Take) -> Step:
    """The step with its body part or bones in the terms of what was read: the controls, or the body that they move."""
    chosen, skeleton = step.scope, take.motion.skeleton
    if take.seen and chosen.bones:
        for bone in chosen.bones:
            if bone not in current.bones(take.rig):
                skeleton.index(bone)  # refuses
        wanted = {rigify.part_of(bone) for bone in chosen.bones if bone not in skeleton.names}
        bones = [
            name
            for name, part in zip(skeleton.names, body_parts.labels(skeleton), strict=True)
            if part in wanted or name in chosen.bones
        ]
        return replace(step, scope=replace(chosen, bones=tuple(bones)))
    if not take.seen and chosen.part != "all" and not chosen.bones:
        return replace(step, scope=replace(chosen, bones=tuple(rigify.controls_in(take.rig, chosen.part))))
    return step


def _frames_of(take: Take, edit: Edit) -> Array:
    return np.asarray(take.frames[0] + np.linspace(0, edit.motion.duration * take.fps, len(edit.motion)))


def _plan(take: Take, track: Track, edit: Edit, evaluated: bool) -> list[writing.Channel]:
    if take.seen:
        return rigify_controls.plan(take, track, edit, _frames_of(take, edit))
    return writing.plan(reshaping.as_rebuilt(take, edit.motion.skeleton.build), track, edit, evaluated)


def _write(take: Take, track: Track, step: Step, edit: Edit, channels: list[writing.Channel]) -> list[str] | None:
    """Returns notes, or None if there was nothing to write."""
    rig, setup, scaling, frames = take.rig, edit.motion.setup, edit.motion.scaling, _frames_of(take, edit)
    shown = object_scale.shown_size(rig, track, take.motion.scaling.size)
    resizes = step.resizes and abs(scaling.size / shown - 1) > 1e-6
    reshapes, marks = edit.motion.skeleton.build != take.motion.skeleton.build, edit.motion.contacts
    # Frames that were added have no marks or range that could have moved along.
    grows = edit.time_map is not None and edit.motion.duration > edit.time_map.result[-1] + 1e-6
    remarks = marks is not None if grows else not edit.time_map and not np.array_equal(marks, take.motion.contacts)  # type: ignore[arg-type]
    if not (channels or edit.time_map or resizes or reshapes or edit.scale != 1 or remarks):
        return None

    tracks = records.begin(rig, track, writing.unkeyed_values(track, channels))
    if reshapes:
        reshaping.reshape(take, edit.motion)
    if edit.time_map:
        _retime(take, tracks, edit.time_map)
    writing.write(track, channels, frames, step.tolerance or 0, take.motion.setup.unit)
    if remarks:
        contact_marks.write(rig, track, marks, frames)
    if grows and track.action.use_frame_range and records.owns_action(tracks, track.action):
        track.action.frame_end = frames[-1]
    pivot = take.motion.pivot / take.motion.setup.unit
    if edit.scale != 1:
        object_scale.scale_keys(rig, tracks, edit.scale, pivot)
    if resizes:
        object_scale.resize(rig, track, scaling.size, pivot, setup.unit * shown / take.motion.scaling.size)
    return [
        *[reshaping.OTHER_ACTIONS] * (reshapes and len(characters.clips(rig)) > 1),
        *_side_effects(rig, track, edit, resizes),
    ]


def _replant(before: Take, track: Track, step: Step) -> list[str]:
    """Filtered controls say nothing of the feet, so look at the body that they now give, and plant it."""
    refresh(before.rig)
    take = reading.read(before.rig)
    if len(take.motion) != len(before.motion):
        return []
    edit = Edit(scope.replanted(before.motion, take.motion) if step.scope.keep_feet else take.motion)
    _write(take, track, step, edit, _plan(take, track, edit, evaluated=True))
    return texts(worsening([before.motion], edit.motion))


def _check_that_it_shows(rig: Object, frames: Array, before: Array) -> None:
    refresh(rig)
    if np.abs(evaluation.glimpse(rig, frames) - before).max() < 1e-5:
        raise MotionError(
            f"The keys that this changes are overruled by constraints or IK, so nothing would show. {writing.BAKE}"
        )


def _most_changed(take: Take, channels: list[writing.Channel], track: Track) -> Array:
    """Frames at which an edit should show: some all along, and where it changed a few channels most."""
    frames = list(np.linspace(take.frames[0], take.frames[-1], 9))
    for channel in (c for c in channels[:: 1 + len(channels) // 8] if len(c.values) == len(take.frames)):
        if curve := track.find_curve(channel.joint.path(channel.name)):
            was = keys.sample(curve, keys.coordinates(curve), take.frames)
            frames.append(take.frames[np.argmax(np.abs(channel.values[:, 0] - was))])
    return np.array(frames)


@keys.remembering()
def apply_step(rig: Object, step: Step, same_timing: bool = False) -> list[str]:
    track = characters.require_editable(rig)
    if track.key_range() is None:
        raise MotionError(f"The action '{track.action.name}' has no keys. Choose another in the Action Editor.")
    if step.muted:
        record = records.record_of(track)
        records.begin(rig, track, [])
        records.add_step(track, step, record.size, record.pace)
        return []
    evaluate, controlled = step.effect.needs == "pose", rigify.layout_of(rig) is not None
    take = reading.read(rig, evaluate)
    edit = runner.run_step(
        _for_rigify(step, take) if controlled else step,
        take.motion,
        {name: references.load(name, rig) for name in step.references()},
    )
    if same_timing and (edit.time_map or edit.scale != 1 or edit.motion.skeleton.build != take.motion.skeleton.build):
        raise MotionError(
            f"{step.effect.label} changes the timing or the size here, which a layer cannot hold. Choose New Action."
        )
    channels = _plan(take, track, edit, evaluate)
    body = reading.read(rig) if controlled and step.effect.needs == "channels" and channels else None
    doubtful = bool(take.motion.skeleton.driven - {0}) and bool(channels or (edit.time_map and not edit.time_map.cuts))
    with records.all_or_nothing(rig, track) if doubtful else nullcontext():
        frames = _most_changed(take, channels, track) if doubtful else take.frames[:0]
        before = evaluation.glimpse(rig, frames) if doubtful else frames
        if (notes := _write(take, track, step, edit, channels)) is None:
            return [*texts(edit.notes), "Nothing changed.", *characters.layers_note(rig)]
        if doubtful:
            _check_that_it_shows(rig, frames, before)
        if body:
            records.seal(track)
            notes += _replant(body, track, step)
        records.add_step(track, step, edit.motion.scaling.size, edit.motion.scaling.pace)
    return [*texts(edit.notes), *notes]
