"""What of a character has been changed by steps, and so can be restored."""

from typing import Any

from bpy.types import Object

from ...core.recipes.step import Step
from ..data import stored
from ..data.tracks import Track, track_of
from ..rig import characters, nla
from . import body_copies, object_scale, records


def has_steps(track: Track | None) -> bool:
    return bool(track and not track.action.library and records.record_of(track).recipe)


def in_use(rig: Object) -> list[Track]:
    """What Restore means: the active action, or else those that were pushed down into strips."""
    if (active := track_of(rig.animation_data)) and has_steps(active):
        return [active]
    return [track for track in characters.in_strips(rig) if has_steps(track)]


def has_another_body(rig: Object) -> bool:
    return object_scale.is_resized(rig) or bool(body_copies.original_of(rig.data) and not rig.override_library)


def layers_of(rig: Object) -> list[Any]:
    """The playing strips that the Layer output made."""
    return [strip for strip in nla.playing_strips(rig) if stored.get(strip.action, "layer")]


def can_restore(rig: Object) -> bool:
    return bool(in_use(rig) or layers_of(rig)) or has_another_body(rig)


def steps_in_hand(rig: Object) -> list[Step]:
    """Those that the panel shows."""
    return records.record_of(nla.track_in_hand(rig)).steps
