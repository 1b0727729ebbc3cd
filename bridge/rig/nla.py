"""What a character's NLA strips play, and working on one of them as if it were the active action."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object

from ...core.errors import MotionError
from ..data.tracks import Track, assign, track_of
from . import characters

# With these, the active action plays as it is keyed.
IN_FULL = {"action_blend_type": "REPLACE", "action_influence": 1, "action_extrapolation": "HOLD"}


def _with_inner(strips: Iterable[Any]) -> Iterator[Any]:
    for strip in strips:
        if not strip.mute:
            yield from _with_inner(strip.strips) if strip.type == "META" else [strip]


def playing_strips(rig: Object) -> list[Any]:
    """From the lowest track up."""
    animation: Any = rig.animation_data
    if not (animation and animation.use_nla):
        return []
    heard = [nla for nla in animation.nla_tracks if nla.is_solo] or [n for n in animation.nla_tracks if not n.mute]
    return [strip for nla in heard for strip in _with_inner(nla.strips) if track_of(strip)]


def playing_tracks(rig: Object) -> list[Track]:
    """Those of its strips, from the lowest up, and then the active one."""
    return [track for track in dict.fromkeys(map(track_of, [*playing_strips(rig), rig.animation_data])) if track]


def is_tweaking(rig: Object) -> bool:
    return bool(rig.animation_data and rig.animation_data.use_tweak_mode)


def _stray_influence(rig: Object) -> Track | None:
    """Outside tweak mode, Blender puts a key for a strip's step into a new active action."""
    active = track_of(rig.animation_data)
    return active if active and active.is_only_influence and not is_tweaking(rig) else None


def has_stray_influence(rig: Object) -> bool:
    return bool(_stray_influence(rig) and _strip_in_hand(rig))


def _strip_in_hand(rig: Object) -> Any:
    """The one being tweaked, or the only one that plays while no action is active."""
    animation: Any = rig.animation_data
    if is_tweaking(rig):
        strips = [strip for nla in animation.nla_tracks for strip in nla.strips if strip.action == animation.action]
        return next((strip for strip in strips if strip.active), strips[0] if strips else None)
    playing = playing_strips(rig)
    return playing[0] if len(playing) == 1 and (not animation.action or _stray_influence(rig)) else None


def track_in_hand(rig: Object) -> Track | None:
    """The one whose steps the panel shows."""
    return track_of(_strip_in_hand(rig)) or track_of(rig.animation_data)


def has_only_a_mix(rig: Object) -> bool:
    return len(playing_strips(rig)) > 1 and not is_tweaking(rig) and not rig.animation_data.action  # type: ignore[union-attr]


def is_mixed(rig: Object) -> bool:
    """Whether what plays is more than the active action."""
    animation: Any = rig.animation_data
    strips = playing_strips(rig)
    active = track_of(animation)
    if not strips or not active or is_tweaking(rig) or any(nla.is_solo for nla in animation.nla_tracks):
        return bool(strips)
    covers = all(getattr(animation, name) == value for name, value in IN_FULL.items())
    under = {address for track in set(map(track_of, strips)) if track for address in track.by_address()}
    return not (covers and under <= active.by_address().keys())


def frame_range(rig: Object) -> tuple[float, float] | None:
    """In the scene, of all that plays."""
    active = None if is_tweaking(rig) else track_of(rig.animation_data)
    spans = [(strip.frame_start, strip.frame_end) for strip in playing_strips(rig)] if is_mixed(rig) else []
    spans += filter(None, [active.key_range()] if active else [])
    return (min(first for first, _ in spans), max(last for _, last in spans)) if spans else None


def scene_frame(rig: Object, frame: float, inverse: bool = False) -> float:
    """Where a frame of the action in hand first plays, or the other way round."""
    strip = _strip_in_hand(rig)
    if strip is None:
        return frame
    if inverse:
        return float(strip.action_frame_start + (frame - strip.frame_start) / strip.scale)
    return float(strip.frame_start + (frame - strip.action_frame_start) * strip.scale)


def require_motion(rig: Object) -> None:
    if not playing_strips(rig) and not is_tweaking(rig):
        characters.require_track(rig)


def require_changeable(rig: Object) -> None:
    require_motion(rig)
    characters.refuse_linked(rig, track_in_hand(rig))


@contextmanager
def outside_tweak_mode(rig: Object) -> Iterator[None]:
    if not is_tweaking(rig):
        yield
        return
    characters.refuse_linked(rig, None)
    animation: Any = rig.animation_data
    animation.use_tweak_mode = False
    try:
        yield
    finally:
        animation.use_tweak_mode = True
        characters.refresh(rig)


@contextmanager
def playing_alone(rig: Object, track: Track) -> Iterator[None]:
    """With this track as the active action, at full strength and with no strips under it."""
    animation: Any = rig.animation_data
    alone = IN_FULL | {"use_nla": False}
    settings = {name: getattr(animation, name) for name in alone}
    active = track_of(animation)
    try:
        for name, value in alone.items():
            setattr(animation, name, value)
        assign(animation, track)
        yield
    finally:
        animation.action = None
        if active:
            assign(animation, active)
        for name, value in settings.items():
            setattr(animation, name, value)
        characters.refresh(rig)


def _adopt_influence(rig: Object, stray: Track, track: Track) -> None:
    for source in stray.influence_curves:
        curve = track.ensure_curve(source.data_path, 0, "")
        for key in source.keyframe_points:
            curve.keyframe_points.insert(scene_frame(rig, key.co.x, inverse=True), key.co.y)
    animation: Any = rig.animation_data
    animation.action = None
    if not stray.action.users:
        bpy.data.actions.remove(stray.action)


@contextmanager
def strip_as_action(rig: Object) -> Iterator[None]:
    """Within the block, the strip in hand is the active action. It then plays whichever action that has become."""
    strip = _strip_in_hand(rig)
    track = track_of(strip)
    if track is None:
        if is_tweaking(rig):
            raise MotionError(f"'{rig.name}' is in NLA tweak mode without a strip. Press Tab in the NLA editor.")
        yield
        return
    characters.refuse_linked(rig, None)
    if stray := _stray_influence(rig):
        _adopt_influence(rig, stray, track)
    with outside_tweak_mode(rig), playing_alone(rig, track):
        yield
        if (result := track_of(rig.animation_data)) and result != track:
            whole = strip.action_frame_start, strip.action_frame_end
            assign(strip, result)
            if whole == track.action.frame_range[:]:
                strip.action_frame_start, strip.action_frame_end = result.action.frame_range[:]
