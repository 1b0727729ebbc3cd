"""Applying steps, all or none, wherever their result is to go."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from enum import Enum

from bpy.types import Action, Object

from ...core.errors import MotionError
from ...core.notes import Note
from ...core.recipes.step import Step
from ..data import keys, stored
from ..data.results import Result
from ..data.tracks import Track, play, track_of
from ..data.transaction import Transaction
from ..history import records
from ..rig import characters, flattening, nla, playhead
from . import copies, editing, layers, retargeting, root_bones
from .live import adjusting, influence_keys


class Destination(Enum):
    IN_PLACE = "in_place"
    NEW_ACTION = "new_action"
    LAYER = "layer"
    DUPLICATE = "duplicate"


def unshared(rig: Object, destination: Destination) -> Destination:
    """The destination with which a change reaches no other character."""
    track = nla.track_in_hand(rig)
    is_shared = track and characters.others_holding(rig, track)
    return Destination.NEW_ACTION if is_shared and destination is Destination.IN_PLACE else destination


def _in_place(rig: Object, steps: Sequence[Step], transaction: Transaction) -> Result:
    """The run is split at a retarget: the steps after it go to the character that took the clip."""
    at = next((index for index, step in enumerate(steps) if step.retargets), None)
    if at is None:
        notes = root_bones.add_if_asked(rig, steps, transaction)
        notes += editing.prepare(rig, steps, transaction).finish() if steps else []
        return Result(rig, (*notes, *characters.layers_note(rig)))
    before = editing.prepare(rig, steps[:at], transaction) if at else None
    character, notes = retargeting.retarget(rig, before.motion() if before else None, steps[at], transaction)
    after = _in_place(character, steps[at + 1 :], transaction)
    return Result(after.rig, (*(before.finish() if before else ()), *notes, *after.note_data))


def _play_copies(rig: Object, tracks: Sequence[Track], label: str, transaction: Transaction) -> Track:
    """Have the character play copies of these. Returns the rig's."""
    twins: dict[Action, Action] = {}
    for block in characters.animated_blocks(rig):
        if (own := track_of(block.animation_data)) and own in tracks:
            if own.action not in twins:
                twin = twins[own.action] = own.action.copy()
                twin.name, twin.use_fake_user = f"{own.action.name[:40]} {label}", False
                transaction.discard_if_unused(twin)
                transaction.on_success(characters.keep_on_save, own.action)
            transaction.on_failure(play, block, own)
            play(block, Track(twins[own.action], own.handle))
    records.redirect(track_of(rig.animation_data), twins)
    return characters.require_track(rig)


def _as_new_action(rig: Object, steps: Sequence[Step], label: str, transaction: Transaction) -> Result:
    old = characters.require_track(rig)
    new = _play_copies(rig, [old, *characters.companions(rig, old)], label, transaction)
    result = _in_place(rig, steps, transaction)
    text = f"The result is the action '{new.action.name}'."
    if new.by_address().keys() - old.by_address().keys():
        text += " It keys bones that the old one does not, so clear their pose if you go back to that."
    return Result(rig, (*result.note_data, Note.done(text)))


def _layer_over(rig: Object, steps: Sequence[Step], label: str, transaction: Transaction) -> tuple[Track, list[Note]]:
    """The change of the active action, as an action to be combined with it."""
    base, pose = characters.require_track(rig), characters.pose_of(rig)
    layer = _play_copies(rig, [base], label, transaction)
    records.store(layer, replace(records.record_of(layer), companions={}))
    dense = [replace(step, tolerance=None) for step in steps]  # it is the difference whose keys are reduced
    prepared = editing.prepare(rig, dense, transaction, on_present_keys=True)
    if prepared.changes_timing_or_body:
        raise MotionError(
            f"{label} changes the timing or the size here, which a layer cannot hold. "
            "Turn on Keep Timing, or choose New Action."
        )
    if not prepared.changes_anything:
        raise MotionError("These settings change nothing, so there is no layer to make. Choose others.")
    notes = prepared.finish()
    stored.clear(layer.action)
    for curve in layer.influence_curves:
        layer.remove_curve(curve)
    layers.make_additive(rig, layer, base, max(step.tolerance or 0 for step in steps))
    characters.set_pose(rig, pose)
    return layer, notes


def _as_layer(rig: Object, steps: Sequence[Step], label: str, transaction: Transaction) -> Result:
    if nla.is_tweaking(rig):
        raise MotionError("A layer goes on top of all strips. Press Tab in the NLA editor to leave tweak mode first.")
    base = track_of(rig.animation_data)
    if base or not nla.playing_strips(rig):
        layer, notes = _layer_over(rig, steps, label, transaction)
    else:
        # The mix is gone before the outer transaction ends, so all that names it is settled here.
        with flattening.mix_as_action(rig), Transaction() as on_mix:
            layer, notes = _layer_over(rig, steps, label, on_mix)
    strip = layers.stack(rig, layer, base)
    influence_keys.show(rig, None)
    characters.refresh(rig)
    return Result(rig, (*notes, Note.done(f"The change is the NLA strip '{strip}'. Key its Animated Influence.")))


def _to(destination: Destination, rig: Object, steps: Sequence[Step], label: str, transaction: Transaction) -> Result:
    match destination:
        case Destination.IN_PLACE:
            return _in_place(rig, steps, transaction)
        case Destination.NEW_ACTION:
            return _as_new_action(rig, steps, label, transaction)
        case Destination.LAYER:
            return _as_layer(rig, steps, label, transaction)
        case Destination.DUPLICATE:
            characters.require_track(rig)
            return _in_place(copies.tentative(rig, transaction), steps, transaction)


@keys.remembering()
def apply(
    rig: Object, steps: Sequence[Step], destination: Destination = Destination.IN_PLACE, label: str = "Styled"
) -> Result:
    """`label` names a new action or a layer."""
    if not steps:
        nla.require_changeable(rig)
        return Result(rig, ())
    if any(step.retargets for step in steps):  # which makes a new action by itself
        destination = Destination.IN_PLACE
    if destination is Destination.LAYER:
        with playhead.at_start(rig), Transaction() as transaction:
            return _as_layer(rig, steps, label, transaction)
    with ExitStack() as inside:
        flattened = []
        if steps[0].retargets:
            inside.enter_context(flattening.mix_as_action(rig))
        elif nla.has_only_a_mix(rig):
            flattened = flattening.flatten(rig, inside.enter_context(Transaction()))
        else:
            inside.enter_context(nla.strip_as_action(rig))
        caught_up = adjusting.catch_up(rig) if adjusting.is_behind(rig) else []
        with playhead.at_start(rig), Transaction() as transaction:
            result = _to(destination, rig, steps, label, transaction)
    return Result(result.rig, (*flattened, *caught_up, *result.note_data))
