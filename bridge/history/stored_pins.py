"""The pins of a result, as its record keeps them."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from ...core.clip.anchors import rigid_of
from ...core.clip.motion import Motion
from ...core.clip.packing import with_tuples
from ...core.clip.pins import Pin
from ...core.errors import MotionError
from ...core.maths import quat
from ...core.maths.rigid import Rigid
from ...core.maths.vectors import Array, length

VERSION = 1
_SAME = 1e-4  # metres, seconds, or quaternion components


def _stand(motion: Motion) -> tuple[Rigid, float]:
    """Where the rig's object is on the first frame, and the character's height."""
    return Rigid(motion.translations[0, 0], motion.rotations[0, 0]), motion.skeleton.stature


def packed(pins: Sequence[Pin], motion: Motion) -> str:
    """Those that stand for IK constraints are left out: the rig itself says what they are."""
    own = [asdict(pin) for pin in pins if not pin.by_ik]
    if not own:
        return ""
    stand, height = _stand(motion)
    place = {"position": stand.position.tolist(), "rotation": stand.rotation.tolist(), "height": height}
    return json.dumps({"version": VERSION, "pins": own, "object": place})


def _loaded(text: str) -> tuple[list[Pin], Rigid, float]:
    data = json.loads(text)
    if data["version"] > VERSION:
        raise MotionError("The action was pinned with a newer Motion Style. Update the add-on to work on it.")

    pins = [Pin(**with_tuples(pin)) for pin in data["pins"]]
    place = data["object"]
    return pins, Rigid(np.array(place["position"]), np.array(place["rotation"])), float(place["height"])


def anchors_in(text: str) -> set[tuple[str, str]]:
    """The object and bone of each pin."""
    return {(pin.on, pin.bone) for pin in _loaded(text)[0]} if text else set()


def renamed(text: str, names: Mapping[tuple[str, str], tuple[str, str]]) -> str:
    """With these objects and bones under their new names."""
    if not anchors_in(text) & names.keys():
        return text
    data = json.loads(text)
    for pin in data["pins"]:
        old = pin["on"], pin["bone"]
        pin["on"], pin["bone"] = names.get(old, old)
    return json.dumps(data)


def changed(text: str, change: Callable[[Pin], Pin | None]) -> str:
    """With each pin changed, or dropped for None."""
    pins = [asdict(pin) for pin in map(change, _loaded(text)[0] if text else ()) if pin]
    return json.dumps(json.loads(text) | {"pins": pins}) if pins else ""


def _moved(pin: Pin, old: Rigid, new: Rigid, growth: float) -> Pin:
    """A pin in the world, taken along with the rig's object."""
    seen = old.inverse() @ Rigid(np.array(pin.position), np.array(pin.rotation or quat.IDENTITY))
    place = new @ Rigid(growth * seen.position, seen.rotation)
    return replace(
        pin, position=tuple(place.position.tolist()), rotation=pin.rotation and tuple(place.rotation.tolist())
    )


def _distance(pin: Pin, motion: Motion) -> float:
    """How far the part usually is from a pin in the world."""
    joint = motion.skeleton.roles.by_name().get(pin.part) if motion.skeleton.roles else None
    frames = np.flatnonzero(pin.is_full(motion.times))
    if joint is None or not len(frames):
        return 0.0
    return float(np.median(length(rigid_of(motion, joint, frames).position - pin.position)))


def unpacked(text: str, motion: Motion) -> tuple[Pin, ...]:
    """For the clip as it is now read.

    Placing the character elsewhere takes its pins in the world along. Applying its transform changes the object
    just as much and moves nothing, so each pin goes by where its part is.
    """
    if not text:
        return ()
    pins, old, old_height = _loaded(text)
    new, height = _stand(motion)

    def placed(pin: Pin) -> Pin:
        moved = _moved(pin, old, new, height / old_height)
        return moved if _distance(moved, motion) < _distance(pin, motion) - _SAME else pin

    return tuple(placed(pin) if pin.in_world else pin for pin in pins)


def _numbers(pin: Pin) -> Array:
    return np.concatenate(
        [pin.times, pin.position or (), quat.to_matrix(np.array(pin.rotation or quat.IDENTITY)).ravel()]
    )


def agree(text: str, pins: Sequence[Pin]) -> bool:
    """Whether these sit on their objects and bones as the stored ones do."""
    stored = [pin for pin in _loaded(text)[0] if not pin.in_world] if text else []
    given = [pin for pin in pins if not pin.in_world]
    if [pin.anchor_name for pin in stored] != [pin.anchor_name for pin in given]:
        return False
    return all(np.abs(_numbers(a) - _numbers(b)).max() < _SAME for a, b in zip(stored, given, strict=True))
