"""Putting a style on a clip: the stride, then what was learnt or fitted, and then what was set by name."""

from dataclasses import fields, replace

import numpy as np

from ...analysis import signals
from ...analysis.carriage import free_arms, hanging_arms, on_feet
from ...analysis.flight import grounded
from ...analysis.strides import find_strides
from ...anatomy import measurements
from ...anatomy.hand import digits
from ...anatomy.hand.props import held_props
from ...clip import cycles
from ...clip.kinematics import clear_placements, positions
from ...clip.motion import Motion
from ...clip.posing import mix, shifted, with_feet_attached
from ...clip.skeleton import ends, uppers
from ...contact.contact import on_open_floor
from ...contact.feet import clearances, find_contacts, lifts
from ...contact.foot_targets import FootTargets
from ...maths import quat
from ...maths.filters import envelope, smooth
from ...maths.vectors import Array, Z, length
from ...notes import Kind, Note
from ...solve.constraints import WINDOW
from .. import scope
from .. import stride as strides
from ..base import Context
from ..finger_poses import with_finger_poses
from ..proposal import Proposal
from .behaviour import idling
from .child import whole as child
from .controls import Carriage, Effort, Posture
from .effort import joining_in, kicks_in, with_kicks, with_strokes
from .learnt import applying as learnt
from .model import Style
from .pose import Pose, with_pose

_BOUNCE_CAP = 0.04  # leg lengths
_BOUNCE_REACH = 1.2  # beats
_SOME_STEPS = 0.9
_MOST_ADDED_LIFT = 0.16  # leg lengths
_FOLDED_LEG = 0.6  # of its length. A foot that came nearer to its hip would spin the thigh
_HEAD_LAG = 0.1  # strides
_HEAD_SWAY = 0.5  # of the trunk's


def _stride(clip: Motion, factor: float, shares: Array, world: str) -> tuple[Array, list[Note]]:
    """The factor on the steps at each frame, (frames,), and why, if none of them can take it."""
    if factor == 1:
        return np.ones(len(clip)), []
    if not strides.stride_in_legs(clip):  # most of the clip does something else, but a part of it may walk
        stepping = find_strides(clip).stepping
        if stepping.max() < _SOME_STEPS:
            return np.ones(len(clip)), [Note.warning("The clip has no strides to change.")]
        shares = shares * stepping
    shares = shares * strides.room_for_stride(clip, world)
    tied = Note.assumed("These steps lead over stairs, or to a seat or a handhold, so they keep their length.")
    return factor**shares, [tied] * (not shares.any())


def _carriage(clip: Motion, controls: Posture) -> Pose:
    """As each gait takes it. A runner leans and has bent knees and elbows already."""
    pose = Pose(**{item.name: getattr(controls, item.name) for item in fields(Carriage) if hasattr(Pose, item.name)})
    if controls.run_stoop == 1 and not (controls.sway or controls.run_elbow_bend):
        return pose
    found = find_strides(clip)
    running = found.stepping * found.running
    share = 1 - (1 - controls.run_stoop) * running
    sway = controls.sway * found.stepping * (1 - running / 2)
    return replace(
        pose,
        lean=controls.lean * share,
        slouch=controls.slouch * (1 + share) / 2,
        knee_bend=controls.knee_bend * share,
        elbow_bend=controls.elbow_bend * share,
        run_elbow_bend=controls.run_elbow_bend * running,
        tilt=-sway * np.cos(2 * np.pi * found.phases),
        head_tilt=controls.head_tilt - _HEAD_SWAY * sway * np.cos(2 * np.pi * (found.phases - _HEAD_LAG)),
    )


def _hips_rise(clip: Motion, pose: Pose, bounce: float) -> Array:
    """In metres, (frames,)."""
    leg, beat = measurements.leg_length(clip), measurements.beat(clip)
    rise = np.zeros(len(clip))
    if bounce != 1:
        height, cap = signals.body_path(clip)[:, 2], _BOUNCE_CAP * leg
        rise = (bounce - 1) * cap * np.tanh((height - smooth(height, beat, clip.rate)) / cap)
        rise -= envelope(np.maximum(rise, 0), _BOUNCE_REACH * beat, clip.rate)  # straight legs cannot lift the hips
        rise *= grounded(clip)
    return np.asarray((rise - leg * (1 - np.cos(np.radians(pose.knee_bend) / 2))) * on_feet(clip))


def _with_fists(clip: Motion, motion: Motion, amount: float) -> Motion:
    for side, hand in enumerate(digits.hands(clip) if amount else ()):
        if hand.digits and not any(prop.side == side for prop in held_props(clip)):
            is_idle = free_arms(clip)[:, side] * np.maximum(hanging_arms(clip)[:, side], find_strides(clip).running)
            motion = with_finger_poses(motion, side, {"fist": np.ones(len(clip))}, amount * is_idle)
    return motion


def _foot_lift(clip: Motion, factor: float) -> Array:
    """What each swinging foot rises more, (frames, 2)."""
    if factor == 1:
        return np.zeros((len(clip), 2))
    most, more = (
        _MOST_ADDED_LIFT * measurements.leg_length(clip),
        (factor - 1) * (lifts(clip) if factor > 1 else clearances(clip)),
    )
    more = most * np.tanh(more / most)
    legs = clip.skeleton.humanoid("A style").legs
    spans = length(positions(clip, uppers(legs)) - positions(clip, ends(legs)))
    more = np.minimum(more, np.maximum(spans - _FOLDED_LEG * measurements.leg_length(clip), 0) / 2)
    for side, frames in kicks_in(clip):
        more[frames, side] = 0
    more *= (find_strides(clip).stepping * on_open_floor(clip))[:, None]
    return smooth(more, 0.15 * measurements.beat(clip), clip.rate, mirrored=True)


def _with_kicks(
    clip: Motion, motion: Motion, feet: FootTargets, effort: Effort, shares: Array
) -> tuple[Motion, FootTargets]:
    if (kicking := with_kicks(clip, effort)) is clip:
        return motion, feet
    was, now = FootTargets.of(clip), FootTargets.of(kicking)
    feet = feet.turned(quat.slerp(quat.IDENTITY, quat.difference(now.rotations, was.rotations), shares[:, None]))
    rotations, legs = np.array(motion.rotations), np.flatnonzero((kicking.rotations != clip.rotations).any(axis=(0, 2)))
    rotations[:, legs] = quat.multiply(
        quat.difference(kicking.rotations[:, legs], clip.rotations[:, legs]), rotations[:, legs]
    )
    return replace(motion, rotations=rotations), feet.moved(shares[:, None, None] * (now.ankles - was.ankles))


def _with_controls(clip: Motion, proposal: Proposal, controls: Posture, shares: Array) -> Proposal:
    """The feet are placed on the faded body. Fading them afterwards would drag them over the ground."""
    assert proposal.feet
    effort = Effort(**{item.name: getattr(controls, item.name) for item in fields(Effort)})
    leg, contacts = measurements.leg_length(clip), proposal.contacts
    pose = _carriage(clip, controls) + joining_in(clip, effort)
    feet = strides.widened(clip, proposal.feet, controls.stance_width * leg / measurements.STANDARD_LEG * shares)
    ways = _foot_lift(clip, controls.foot_lift)[..., None] * Z
    if controls.behaviour:
        idle = idling(clip, controls)
        pose, proposal = pose + idle.pose, replace(proposal, notes=idle.notes)
        if idle.lifted.any():
            ways += leg * quat.rotate(quat.about(Z, signals.heading(clip))[:, None], idle.steps)
            contacts = (find_contacts(clip) if contacts is None else contacts) & ~idle.lifted[..., None]
    body, feet = _with_kicks(clip, with_strokes(clip, proposal.motion, effort), feet, effort, shares)
    if len(clip) > WINDOW:
        clear_placements(clip)
    rise = _hips_rise(clip, pose, controls.bounce)
    body = shifted(
        _with_fists(clip, with_pose(clip, body, pose, controls.arm_swing), controls.fists), np.outer(rise, Z)
    )
    if stance := feet.stance:
        feet = replace(feet, stance=replace(stance, hips_rise=stance.hips_rise + rise * shares * stance.by_knees))
    body = mix(proposal.motion, body, np.outer(shares, np.ones(len(clip.skeleton))))
    feet = feet.moved(shares[:, None, None] * ways)
    return replace(proposal, motion=with_feet_attached(clip, body), feet=feet, contacts=contacts)


def in_view(clip: Motion, style: Style, context: Context, keeps_path: bool = False) -> Proposal:
    """At the clip's own pace. A loop is shown between its neighbours, which the context's frames have too."""
    moves_hips = bool(context.joints[clip.skeleton.humanoid("A style").hips])
    shares = context.frames * (moves_hips and not keeps_path)
    stride, notes = _stride(clip, style.controls.stride if shares.any() else 1.0, shares, context.world)
    if style.examples:
        more = learnt.stride(clip, style.examples, style.amount) - 1
        stride = stride * (1 + more * shares * strides.room_for_stride(clip, context.world))
    if style.child:
        stride = stride * child.stride(clip, style.child) ** (shares * strides.room_for_stride(clip, context.world))
    travel, feet = strides.with_stride(clip, stride)
    carried = signals.carried(clip, travel)
    proposal = Proposal(carried, feet=feet)
    if style.examples:
        proposal = learnt.proposal(
            clip, style.examples, style.amount, travel, feet, context.joints, style.controls.seed
        )
        proposal = scope.faded(carried, proposal, context.frames, context.joints)
    elif style.child:
        proposal = scope.faded(
            carried, child.childlike(clip, style.child, travel, feet), context.frames, context.joints
        )
    if not (style.examples or style.child) or replace(style.controls, seed=0) != Posture():
        proposal = _with_controls(clip, replace(proposal, feet=proposal.feet or feet), style.controls, context.frames)
        proposal = scope.faded(carried, proposal, np.ones(len(clip)), context.joints)
    has_more_to_it = style.examples or replace(style.controls, stride=1.0, tempo=1.0) != Posture()
    notes = [note for note in notes if not (has_more_to_it and note.kind is Kind.WARNING)]
    return replace(
        proposal, contacts=proposal.contacts if moves_hips else None, notes=(*notes, *proposal.notes), same_flight=True
    )


def styled(motion: Motion, style: Style, context: Context, keep_timing: bool, keep_path: bool) -> Proposal:
    """For an effect that keeps to its scope by itself. A loop ends with its first frame."""
    seam = cycles.seam(motion)

    def work(longer: Motion) -> Proposal:
        frames = np.arange(len(longer)) - longer.loop_view.margin
        frames = context.frames[frames if seam == "none" else frames % cycles.period(motion, seam)]
        return in_view(longer, style, replace(context, frames=frames), keep_path)

    proposal = scope.in_a_loop(motion, seam, work)
    if keep_timing or not context.joints[motion.skeleton.humanoid("A style").hips]:
        return proposal
    return replace(proposal, tempo=style.controls.tempo * learnt.tempo(motion, style.examples, style.amount))
