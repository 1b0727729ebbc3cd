"""Running one step: its effect within its scope, the solve, the pins and helper bones, and the judging."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..analysis import signals
from ..analysis.quality import worsening
from ..anatomy import helper_bones, twist_bones
from ..anatomy.retargeting import twin_turn
from ..clip import deck, stepped, timing
from ..clip.anchors import Anchors, OtherClips, Surroundings
from ..clip.edit import Edit
from ..clip.motion import Motion
from ..clip.pins import Pin
from ..clip.stretch import ending_on_a_frame
from ..clip.timeline import Timeline
from ..contact.contact import fixed_contacts
from ..effects import drafts, scope
from ..effects.base import Context
from ..errors import MotionError
from ..maths.vectors import Array
from ..notes import Note
from . import pinning
from .run import Run
from .solving import solve_proposal
from .step import Step

_CANNOT_KEEP = Note.warning(
    "The world was not kept: that takes a humanoid whose legs no constraints move. For one, use Bake to FK Copy."
)


def run_step(
    step: Step,
    done: Run,
    references: Mapping[str, Motion],
    surroundings: Surroundings | None,
    timeline: Timeline = (),
    draft: bool = False,
) -> Edit:
    motion, rate = done.motion, done.source.rate
    if len(motion) < 2 and not step.effect.matches:
        raise MotionError("The clip has only one frame, so there is no motion to change. Choose a longer one.")
    if step.is_outside:
        outside = Note.warning(f"{step.label} lies outside the clip, and waits until its moment is back.")
        return Edit(motion, notes=(outside,), pins=done.pins)
    step = step.as_run(timeline)
    # Legs that follow IK targets of their own cannot take other steps.
    world = "scale" if any(pin.by_ik for pin in done.pins) else step.scope.world
    cannot_keep = step.scope.world == "keep" and (world == "scale" or not signals.has_body(motion))
    previews_a_body = draft and signals.has_body(motion)
    if previews_a_body and not fixed_contacts(motion.performance()) and world == "auto" and not done.pins:
        world = "scale"  # as it would come out, but without a search of the new body
    step = replace(step, scope=replace(scope.fitted(step.scope, motion), world=world, draft=draft))
    anchors = Anchors(surroundings or OtherClips(references)).after(done.edit)
    context = replace(Context.whole(motion, references), anchors=anchors, world=world, timeline=timeline, draft=draft)
    edit = _solved(step, motion, context, [] if step.retargets else pinning.on_the_set(done.pins, motion, anchors))
    if cannot_keep:
        edit = replace(edit, notes=(*edit.notes, _CANNOT_KEEP))
    if edit.time_map and not np.isclose(motion.rate, rate):
        edit = ending_on_a_frame(edit)
    # A slowed clip holds no more samples than before, but the result is written at the source's rate.
    timing.check_length(edit.motion.duration * rate, len(edit.motion.skeleton))
    edit = with_pins_held(step, motion, edit, done.pins, anchors, timing.key_rate(done.source))
    edit = with_helper_bones(step, motion, edit, references)
    if not draft:
        return _judged(step, motion, edit, references)
    if previews_a_body and not (step.references() or step.effect.rearranges or step.effect.cuts):
        drafts.carry_detections(motion, edit.motion)
    return edit


def _solved(step: Step, motion: Motion, context: Context, pins: Sequence[Pin]) -> Edit:
    if not step.effect.resizes and not scope.time_weights(motion, step.scope, 0).any():
        return Edit(motion)
    sees_steps = step.effect.sees_steps or step.effect.needs == "time"
    smooth = motion if sees_steps else stepped.with_in_betweens(motion)
    shown = deck.at_rest_on_deck(smooth) if step.effect.scope or step.effect.reshapes else smooth
    edit = solve_proposal(_within_scope(step, shown, context), step.scope, pins)
    if step.retargets and edit.time_map:  # it was shown no calibration frames
        edit = replace(
            edit,
            time_map=replace(
                edit.time_map, source=edit.time_map.source + motion.setup.calibration_frames / motion.rate
            ),
        )
    if edit.motion is shown:
        return replace(edit, motion=motion)
    if shown is not smooth:
        ride = smooth.resized(edit.scale)
        edit = replace(edit, motion=deck.riding_like(ride, edit.motion, source_frames(motion, edit)))
    if smooth is not motion:
        edit = replace(edit, motion=stepped.held_like(motion, edit.motion, source_frames(motion, edit)))
    result = edit.motion
    if not edit.same_poses and not (np.isfinite(result.rotations).all() and np.isfinite(result.translations).all()):
        raise MotionError(f"{step.effect.label} found no valid pose for this clip. Try milder settings.")
    return edit


def with_pins_held(
    step: Step, motion: Motion, edit: Edit, pins: tuple[Pin, ...], anchors: Anchors, rate: float
) -> Edit:
    """The edit with its own pins held, and the clip's."""
    if not (pins or edit.pins):
        return edit
    if step.retargets or edit.ends_pins:
        ended = Note.warning(f"Pins end with {step.effect.label}. Pin the character again after it.")
        return replace(edit, notes=(*edit.notes, ended))
    if not edit.pins and (_has_the_poses_of(motion, edit) or sees_only_controls(step, motion) or step.effect.as_keyed):
        return replace(edit, pins=pinning.carried_pins(pins, edit, anchors))
    before, lost = pinning.measure_offsets(pins, motion, anchors)
    edit = replace(edit, notes=(*edit.notes, *lost))
    return pinning.enforce_pins(before, edit, anchors.after(edit), rate, step.effect.loops, step.scope.draft)


def with_helper_bones(step: Step, motion: Motion, edit: Edit, references: Mapping[str, Motion]) -> Edit:
    """Bones that followed a hand or foot still do, and twist bones take their share of a roll.

    After a retarget those are the character's.
    """
    result = edit.motion
    if step.retargets:
        character = references[step.references()[0]]
        frames = np.full(len(result), character.setup.calibration_frames)
        if twist_bones.find(result) and twin_turn(motion, character) is None:
            result = twist_bones.with_shares(result)
        return replace(edit, motion=helper_bones.following(character, result, frames))
    if result is motion or edit.same_poses or step.effect.as_keyed or step.effect.matches:
        return edit
    if step.effect.needs != "time" and not (step.effect.cuts or step.effect.rearranges) and twist_bones.find(motion):
        result = twist_bones.following(motion, result, source_frames(motion, edit))
    if helper_bones.find(motion):
        scale = edit.scale * result.setup.unit / motion.setup.unit
        result = helper_bones.following(motion, result, source_frames(motion, edit), scale)
    return edit if result is edit.motion else replace(edit, motion=result)


def _has_the_poses_of(motion: Motion, edit: Edit) -> bool:
    result = edit.motion
    return not edit.time_map and result.rotations is motion.rotations and result.translations is motion.translations


def _judged(step: Step, motion: Motion, edit: Edit, references: Mapping[str, Motion]) -> Edit:
    """With a warning of what the step has made worse."""
    if not _may_have_spoilt(step, motion, edit):
        return edit
    inputs = [motion]
    if step.effect.judged_against_references:
        inputs += [references[name] for name in step.references()]
    contacts = edit.solved_contacts
    if contacts is not None:
        contacts = timing.nearest(contacts, np.linspace(0, len(contacts) - 1, len(edit.motion.performance())))
    return replace(edit, notes=(*edit.notes, *worsening(inputs, edit.motion, contacts, step.effect.snaps)))


def source_frames(motion: Motion, edit: Edit) -> Array:
    """The clip's frame, whole or not, at each of its result's, (frames,)."""
    result = edit.motion
    if edit.time_map:
        return np.asarray(edit.time_map.inverse()(result.times) * motion.rate)
    return np.arange(len(motion) - len(result), len(motion), dtype=float)  # a retarget drops the calibration pose


def _within_scope(step: Step, motion: Motion, context: Context) -> Edit:
    effect = step.effect

    def on_everything(clip: Motion, frames: Array) -> Edit:
        frames = frames if effect.fades_itself else np.ones(len(clip))
        return effect.run(clip, step.settings, replace(context, frames=frames))

    def on_part(clip: Motion, frames: Array, joints: Array) -> Edit:
        part = replace(
            context,
            frames=frames,
            joints=joints,
            keeps_body=step.scope.keep_body,
            joints_are_named=bool(step.scope.bones),
        )
        return effect.run(clip, step.settings, part)

    if not effect.scope:
        return on_everything(motion, scope.time_weights(motion, step.scope, 0))
    if not effect.keeps_to_scope:
        return scope.masked(motion, step.scope, on_everything, effect.fades_itself)
    return scope.delegated(motion, step.scope, on_part)


def sees_only_controls(step: Step, motion: Motion) -> bool:
    """The channels of a rig with constraints are no pose to hold or to judge."""
    return bool(motion.skeleton.driven) and step.effect.needs != "pose"


def _may_have_spoilt(step: Step, motion: Motion, edit: Edit) -> bool:
    scaled_by_law = step.resizes and edit.same_poses  # which leaves every metric as it was
    is_as_given = edit.motion is motion or step.effect.as_keyed or step.effect.rearranges
    is_as_given |= step.effect.reads_every_bone  # it keys only loose bones, and leaves the body as given
    return not (is_as_given or scaled_by_law or sees_only_controls(step, motion))
