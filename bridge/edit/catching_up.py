"""Bringing an action's steps up to date with what the artist has done since the last one. No key changes."""

import json
import zlib
from collections import Counter
from dataclasses import replace

import numpy as np

from ...core.clip import timeline
from ...core.effects.cleanup import hand_difference
from ...core.errors import MotionError, ReplayError
from ...core.maths import quat
from ...core.notes import Note
from ...core.recipes import seen
from ...core.recipes.rescaling import Rescale, ratio
from ...core.recipes.step import Step
from ..convert import reading
from ..convert.ruler import Ruler
from ..data import current, keys, paths
from ..data.tracks import Address
from ..data.transaction import Transaction
from ..history import object_scale, records, stored_pins
from ..history.history import TO_BE_CHECKED, History
from ..history.last_result import LastResult
from ..io import inputs, stands
from . import backups, restoring, running
from .live import applied_scale, as_seen, channels, hand_keys, hand_replay, influence_keys, moved_keys
from .rewriting import Rewriting

_NOTICEABLE = 0.03  # radians or metres
_BEYOND_A_REVISION = 0.5  # radians. Today's methods differ from those of 0.2.0 by up to 0.3, at a pinned elbow
_MOST_OF_THEM = 0.5  # share of the keyed bones
_TILT_DECIMALS = 3


def rate_change(record: records.Record, fps: float) -> Rescale:
    """Keys keep their frames when the scene's rate changes, so the steps' seconds must change."""
    return Rescale(time=ratio(record.fps, fps))


def _follow_rate(history: History) -> None:
    record, fps = history.record, reading.fps_of(history.rig)
    if (change := rate_change(record, fps)) == Rescale():
        return
    timed = [step.with_provenance(frame_time=step.provenance.frame_time or 1 / record.fps) for step in record.steps]
    history.set_steps([change.step(step) for step in timed])
    timings = timeline.packed([change.timing(own) for own in record.timeline])
    history.update(fps=fps, timings=timings, pins=stored_pins.changed(record.pins, change.pin))
    if record.movement >= 0 and np.isfinite(duration := timeline.duration(record.timeline)):  # which is part of it
        history.update(movement=record.movement + (change.time - 1) * duration)
    for member in history.members:
        own = records.record_of(member)
        records.store(member, replace(own, knots=records.packed_map(change.time_map(own.time_map))))


def _note_scale_of_older_steps(history: History) -> None:
    """Steps from before 0.3.0 do not say at which scale of the object they were made, but a resized object does."""
    steps = history.steps
    unknown = [bool(step.provenance.release and not step.provenance.rig_scale) for step in steps]
    if any(unknown) and abs((by_hand := object_scale.scaled_by_hand(history.rig)) - 1) > 1e-4:
        take = reading.read(history.rig, evaluate=False)
        scale = {"rig_scale": take.motion.setup.rig_scale / by_hand, "unit": take.motion.setup.unit / take.magnified}
        history.set_steps(
            [own.with_provenance(**scale) if old else own for own, old in zip(steps, unknown, strict=True)]
        )


def character_digest(history: History) -> str:
    """Of what may change a step's result, so that a trial must tell: the object's tilt, and the rotation modes."""
    turn, _ = quat.decompose(stands.of_object(history.rig, history.track)[:3, :3])
    up = np.round(quat.to_matrix(turn)[2], _TILT_DECIMALS) + 0.0
    keyed = {paths.name_in(paths.owner_of(path)) for path, _ in history.original_of(history.track).by_address()}
    modes = Counter(bone.rotation_mode for bone in current.pose_bones(history.rig) if bone.name in keyed)
    return f"{zlib.crc32(repr((up.tolist(), sorted(modes.items()))).encode()):x}"


def is_outdated(history: History) -> bool:
    """Whether a replay is meant to give something else, even with the same settings."""
    return any(step.is_revised for step in history.steps) or inputs.was_corrected(history.rig, history.record)


def _trial(history: History) -> tuple[LastResult, list[Step]]:
    """What the steps give today, and they themselves with what they have read for that."""
    with Transaction(trial=True) as trial, history.undone_by(trial):
        done = Rewriting(history).write(history.steps, trial, always_backed_up=True)
        return LastResult.of(history.rig, history.track), [running.with_anchors(history, step) for step in done.steps]


def _noticeable(history: History, old: LastResult, new: LastResult, among: set[Address]) -> list[tuple[Address, float]]:
    """Of these curves, those whose channel plays otherwise in two results, each with by how much."""
    take = reading.read(history.rig, evaluate=False)
    made = running.made_on(Step.of("hand_edits", {}), take).provenance
    found = {
        (own.joint.name, own.kind): own
        for own in channels.of_rig(history.rig, history.record, made)
        if not among.isdisjoint(own.addresses)
    }
    frames = hand_replay.grid(Ruler.of(history.rig, history.track), 1)
    with hand_keys.bare_copy(history.track) as before, hand_keys.bare_copy(history.track) as after:
        for result, track in ((old, before), (new, after)):
            result.write_keys(track, {*result.keys, *track.by_address()})
        changes = list(hand_keys.changes_between(before, after, found.values(), frames, old.unkeyed))
    sizes = {own[:2]: float(hand_difference.size_of(own.channel, own.values).max()) for own in changes}
    return [(address, size) for own, size in sizes.items() if size > _NOTICEABLE for address in found[own].addresses]


def _saw_unknown_scene(step: Step) -> bool:
    return not (step.skipped or step.effect.as_keyed or seen.by(step).rig_axes)


def _cause(history: History) -> str:
    """What makes the steps give another result."""
    if any(as_seen.stays_tilted(history, step) for step in history.steps if not step.skipped):
        return f"the tilt or scale of the object '{history.rig.name}'"
    if bone := restoring.in_another_mode(history.rig, history.original_of(history.track)):
        return f"the rotation mode of '{bone}'"
    if bones := restoring.with_another_rest_pose(history):
        return f"the rest pose of {bones}"
    if any(map(_saw_unknown_scene, history.steps)):
        return "something that an earlier Motion Style did not note, such as the object's tilt, a switch or a clip,"
    return "a bone's rotation mode"


def _check_against(history: History, again: LastResult, last: LastResult, among: set[Address]) -> None:
    """Locations are left out, since Apply Scale changes their unit. Any other result shows in rotations too."""
    turning = {address for address in among if "rotation_" in address[0].rpartition(".")[2]}
    largest = max((size for _, size in _noticeable(history, last, again, turning)), default=0.0)
    if largest > (_BEYOND_A_REVISION if is_outdated(history) else _NOTICEABLE):
        angle = np.degrees(largest)
        raise ReplayError(
            f"Running the steps again would turn bones by up to {angle:.0f}°, whatever their settings. "
            f"Since they were made, {_cause(history)} has changed."
        )


def _guessed_result(history: History, again: LastResult, touched: set[Address]) -> LastResult:
    """Before 0.3.0 no copy of the last result was kept. Untouched curves are that, and a trial gives the others."""
    present = LastResult.of(history.rig, history.track)
    ends = json.loads(history.record.span) or history.track.key_range()
    new_ends = moved_keys.ends_of({address: own["co"] for address, own in again.keys.items()})
    if ends and new_ends and np.ptp(new_ends) and not np.allclose(ends, new_ends, atol=keys.SAME_FRAME):
        again = again.retimed(lambda frames: ends[0] + (frames - new_ends[0]) * np.ptp(ends) / np.ptp(new_ends))
    sources = {address: again if address in touched else present for address in {*again.keys, *present.keys}}
    found = {address: own.keys[address] for address, own in sources.items() if address in own.keys}
    settings = {address: own.settings[address] for address, own in sources.items() if address in own.settings}
    first_keys = {
        ("", path): [c["co"][0, 1] for (own, _), c in sorted(present.keys.items()) if own == path and len(c["co"])]
        for path, _ in touched - found.keys()
    }
    return LastResult(found, settings, {own: values for own, values in first_keys.items() if len(values) >= 3})


def _check_share(history: History, edited_bones: int) -> None:
    keyed = {path.rpartition(".")[0] for path, _ in history.track.by_address()}
    if edited_bones > _MOST_OF_THEM * len(keyed):
        raise ReplayError(
            "Keys were edited on a result that an earlier Motion Style made in another way, so it is not known which."
        )


def _capture_on_older_steps(history: History, again: LastResult) -> list[Note]:
    notes, touched = [], history.touched
    if touched is None:  # nothing says which curves, so slight edits will not be seen
        present = LastResult.of(history.rig, history.track)
        everything = {*present.keys, *again.keys}
        touched = {address for address, _ in _noticeable(history, again, present, everything)}
        touched |= {address for address in everything if present.settings.get(address) != again.settings.get(address)}
        notes = history.keep_edits(with_steps=False)
    is_revised, count = is_outdated(history), len(history.steps)
    hand_keys.capture(history, _guessed_result(history, again, touched), touched)
    for step in history.steps[count:] if is_revised else ():
        changes = step.settings.parsed.changes
        plain = {own.bone for own in changes if hand_difference.size_of(own.channel, own.values).max() > _NOTICEABLE}
        _check_share(history, len(plain))
    return notes


def _doubt(history: History, last: LastResult | None) -> tuple[LastResult | None, str]:
    """A trial's result if one is needed, and what it has shown to be in the way."""
    digest, known = character_digest(history), history.record.character
    has_read_unknown_clips = not known and any(step.named_clips() for step in history.steps)
    has_unknown_switches = any(map(_saw_unknown_scene, history.steps)) and bool(as_seen.switches_of(history))
    is_doubted = known not in ("", digest) or has_read_unknown_clips or has_unknown_switches
    is_rebuilt = any(step.is_revised and step.provenance.release == "0.1.0" for step in history.steps)
    is_doubted = is_doubted and not (is_rebuilt or inputs.was_corrected(history.rig, history.record))
    needs_a_baseline = last is None and history.track_edited
    if not (is_doubted or needs_a_baseline):
        return None, ""
    history.update(character=TO_BE_CHECKED)
    try:
        again, steps = _trial(history)
    except MotionError as error:
        if needs_a_baseline:
            raise ReplayError(
                f"The hand edits cannot be told from the steps, since those do not run. {error}"
            ) from None
        return None, ""  # so will the replay, unless it mends that step
    if is_doubted:
        present = last or LastResult.of(history.rig, history.track)
        edited = set() if last else {*present.keys} if history.touched is None else history.touched
        try:
            _check_against(history, again, present, {*present.keys, *again.keys} - edited)
        except ReplayError as error:
            return again, str(error)
        history.set_steps(steps)
        inputs.store(history.track.action, steps)
    history.update(character=digest)
    return again, ""


def _take_in_edits(history: History) -> tuple[str, list[Note]]:
    last = history.last_result
    again, obstacle = _doubt(history, last)
    notes = []
    if history.track_edited:
        was = history.first_frame, history.record.knots
        if last:
            touched = {*last.keys, *history.track.by_address()} if history.touched is None else history.touched
            hand_keys.capture(history, *applied_scale.baseline(history, last, touched))
        elif again:
            history.update(unfitted=1.0)
            notes = _capture_on_older_steps(history, again)
        if was != (history.first_frame, history.record.knots):
            influence_keys.accept_moved(history.rig, history.track)
    return obstacle, notes


def catch_up(history: History, transaction: Transaction) -> tuple[str, list[Note]]:
    """Returns what is in the way of a replay, if anything, and notes. Edits that cannot be kept leave it `edited`."""
    if not history.steps:
        return "", []
    _follow_rate(history)
    _note_scale_of_older_steps(history)
    history.take_companions_as_keyed()
    if history.record.obstacle:
        return history.record.obstacle, []
    try:
        with transaction.inner() as attempt, history.undone_by(attempt):
            return _take_in_edits(history)
    except ReplayError as error:
        return str(error), []


def settle_hand_edits(history: History, transaction: Transaction) -> None:
    """For a step that is about to read the keys, and must see between the frames just what a replay will give it."""
    track = history.track
    if between := [own for own in hand_replay.last_edited(history).items() if hand_replay.lies_between(track, *own)]:
        backups.back_up(history, transaction)
        for channel, in_a_frame in between:
            hand_replay.onto_grid(track, channel, in_a_frame)
            history.written(track, channel.addresses)
        history.seal()
