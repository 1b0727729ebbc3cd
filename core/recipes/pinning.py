"""Holding every pin again after a step: after its changes of pose, tempo and size."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..clip import timing
from ..clip.anchors import Anchors, rigid_of
from ..clip.edit import Edit
from ..clip.kinematics import placement
from ..clip.motion import Motion
from ..clip.pins import Pin
from ..contact.feet import find_contacts
from ..errors import MotionError
from ..maths import quat
from ..maths.rigid import Rigid
from ..maths.vectors import Array, length
from ..notes import Note
from ..solve.constraints import Constraints
from ..solve.holds import Hold
from ..solve.pins import held
from . import pin_offsets, pin_path_warp
from .pin_offsets import PinOffset
from .solving import solve_like

_STILL_HELD = 5e-4  # metres
_STILL_TURNED = np.radians(0.2)
_NOTABLE_MISS = 0.005  # metres
_IN_PLACE = 0.05  # metres between where a clip starts and ends
_ROUNDS = 3  # for anchors on the body, which holding may move


def measure_offsets(pins: Sequence[Pin], motion: Motion, anchors: Anchors) -> tuple[list[PinOffset], list[Note]]:
    """How the clip sits on those pins that can still be held, and a warning for each of the others."""
    found, notes = [], []
    for pin in pins:
        try:
            found.append(pin_offsets.measure(pin, motion, anchors))
        except MotionError as error:
            notes.append(Note.warning(f"The pin of the {pin.part_name} no longer holds. {error}"))
    return [own for own in found if own], notes


def on_the_set(pins: Sequence[Pin], motion: Motion, anchors: Anchors) -> list[Pin]:
    """Those that hold on to something that does not go with the character."""
    found = []
    for pin in pins:
        with suppress(MotionError):  # its anchor is gone
            found += [pin] * (pin.in_world or not anchors.of(pin, motion.skeleton).goes_along)
    return found


def carried_pins(pins: Sequence[Pin], edit: Edit, anchors: Anchors) -> tuple[Pin, ...]:
    """The pins on the edit's result. One whose anchor is gone is dropped."""
    found = []
    for pin in pins:
        try:
            found.append(pin_offsets.carried_pin(pin, edit, anchors))
        except MotionError:
            continue
    return tuple(pin for pin in found if pin)


def _on_frames(motion: Motion, rate: float) -> Motion:
    """At the moments that get keys. Sampling between held poses afterwards would let a pin slip."""
    steps = max(round(motion.duration * rate), 1)
    if steps == len(motion) - 1:
        return motion
    return timing.sample(motion, np.linspace(0, motion.duration, steps + 1), steps / motion.duration)


def _is_held(motion: Motion, hold: Hold) -> bool:
    now = placement(motion, hold.joint)
    if (hold.weight * length(now.position - hold.position)).max() > _STILL_HELD:
        return False
    return hold.rotation is None or (hold.weight * quat.angle(now.rotation, hold.rotation)).max() < _STILL_TURNED


def _targets(all_offsets: Sequence[PinOffset], motion: Motion, anchors: Anchors) -> list[Rigid]:
    return [pin_offsets.target(own, motion, anchors) for own in all_offsets]


def _made_whole(free: Motion, reaching: Motion, holds: Sequence[Hold], carrying: Sequence[int]) -> Motion:
    """The solver's say on the reaching pose, in which the joints that carry an anchor stay as they are."""
    calibration_frames = free.setup.calibration_frames
    pins = []
    for hold in holds:
        reached = rigid_of(reaching, hold.joint)
        rotation = None if hold.rotation is None else reached.rotation
        pins.append(Hold(hold.joint, (hold.weight > 0).astype(float), reached.position, rotation))
    # A pin in the world does not go along into the next cycle of a loop that travels.
    stays = length(np.diff(pin_offsets.between_feet(free)[[calibration_frames, -1]], axis=0))[0] < _IN_PLACE
    fixed = free.skeleton.mask(above for joint in carrying for above in free.skeleton.lineage(joint))
    constraints = Constraints(find_contacts(free), pins=pins, same_footsteps=True, joints=~fixed)
    whole = solve_like(free, reaching, constraints, "auto" if stays else "no")
    # Closing a loop again moves every frame a little.
    return whole if all(_is_held(whole, pin) for pin in pins) else held(whole, pins)


def _held(motion: Motion, all_offsets: Sequence[PinOffset], anchors: Anchors, draft: bool) -> Motion:
    targets = _targets(all_offsets, motion, anchors)
    if all(_is_held(motion, hold) for hold in pin_offsets.holds(all_offsets, motion, targets)):
        return motion
    for _ in range(_ROUNDS):
        result = held(motion, pin_offsets.holds(all_offsets, motion, targets))
        aimed_at, targets = targets, _targets(all_offsets, result, anchors)
        moved = [length(old.position - new.position).max() for old, new in zip(aimed_at, targets, strict=True)]
        if max(moved) < _STILL_HELD:
            break
    if draft:
        return result
    joints = [anchors.of(own.pin, motion.skeleton).joint for own in all_offsets]
    carrying = [joint for joint in joints if joint is not None]
    return _made_whole(motion, result, pin_offsets.holds(all_offsets, motion, targets), carrying)


def _in_charge(own: PinOffset, later: Sequence[PinOffset]) -> Array:
    """On which of its frames it holds fully, with no later pin of the part taking over, (held,)."""
    seconds = own.frames / own.rate
    alone = own.pin.is_full(seconds)
    for other in later:
        if other.pin.part == own.pin.part:
            alone &= other.pin.weights(seconds) == 0
    return alone


def _shortfalls(motion: Motion, all_offsets: Sequence[PinOffset], anchors: Anchors) -> Iterator[Note]:
    for index, own in enumerate(all_offsets):
        pin = own.pin
        reached = placement(motion, pin_offsets.joint_of(pin, motion)).position[own.frames]
        miss = length(reached - pin_offsets.target(own, motion, anchors).position) * _in_charge(
            own, all_offsets[index + 1 :]
        )
        if miss.max() > _NOTABLE_MISS:
            what = "its pin" if pin.in_world else f"its {'IK target' if pin.by_ik else 'pin on'} {pin.anchor_name}"
            yield Note.warning_at(
                f"The {pin.part_name} cannot reach {what}: it is {100 * miss.max():.1f} cm short",
                float(own.frames[np.argmax(miss)] / motion.rate),
                motion.frame_time,
                "Bring the two closer, or shorten the range.",
                pin.part_name,
            )


def _around_a_loop(pin: Pin, edit: Edit) -> Pin | None:
    """A pin of the whole cycle goes on through its repeats. Holding a part of the first would open the loop."""
    cycle = edit.time_map.result[[0, -1]] if edit.time_map else np.zeros(0)
    if not pin.is_full(cycle).all():
        return None
    first, start, end, last = pin.times
    longer = max(edit.motion.duration - end, 0) if edit.time_map else 0
    return replace(pin, times=(first, start, end + longer, last + longer))


def enforce_pins(
    before: Sequence[PinOffset], edit: Edit, anchors: Anchors, rate: float, loops: bool = False, draft: bool = False
) -> Edit:
    """The edit with the earlier pins and its own held, and with all of them as its `pins`.

    `anchors` are those of its result, `rate` is the one that this gets keys at, and `loops` says that it cuts a cycle.
    """
    timed = replace(edit, motion=_on_frames(edit.motion, rate)) if edit.time_map else edit
    notes = list(edit.notes)
    earlier = []
    for old in before:
        pin = pin_offsets.carried_pin(old.pin, timed, anchors)
        if loops and not (pin := pin and _around_a_loop(pin, timed)):
            notes.append(Note.warning(f"The pin of the {old.pin.part_name} ends with Loop. Pin it again to keep it."))
        if pin and (own := pin_offsets.carried(old, pin, timed, anchors)):
            earlier.append(own)
    added = [pin_offsets.measure(pin, timed.motion, anchors, is_new=True) for pin in edit.pins]
    all_offsets = [*earlier, *filter(None, added)]
    pins = tuple(own.pin for own in all_offsets)
    if not all_offsets:
        return replace(edit, pins=pins, notes=tuple(notes))
    arrived, told = pin_path_warp.brought_to_pins(timed.motion, earlier, anchors, edit.kept_world)
    result = _held(arrived, all_offsets, anchors, draft)
    notes += [*told, *_shortfalls(result, all_offsets, anchors)]
    if result is timed.motion and edit.same_poses:  # so that its keys can still move instead of being baked
        return replace(edit, pins=pins, notes=tuple(notes))
    return replace(edit, motion=result, pins=pins, notes=tuple(notes), same_poses=False)
