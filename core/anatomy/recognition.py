"""From raw samples to a clip that knows its roles, height, unit, floor and calibration pose."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..clip.motion import Motion
from ..clip.skeleton import Skeleton
from ..errors import UsageError
from ..maths.vectors import Array
from ..notes import Note
from . import measurements, units, virtual_ends
from .calibration import count_calibration_frames
from .roles import assign_roles


@dataclass(frozen=True)
class Corrections:
    """What the user knows better. None leaves it to recognition."""

    roles: Mapping[str, str] = field(default_factory=dict)
    height: float | None = None  # metres, as the character stands now
    floor: float | None = None  # in the source's own unit
    rate: float | None = None  # frames of the source in one second
    up: str | None = None  # of a file: X, Y or Z, perhaps with a minus
    layout: str | None = None  # for joint tables without a header
    plant: bool = True  # whether feet that were fitted to keypoints or poses are locked on the way in
    subject: str | None = None  # whose points, in a file of several people
    marker_map: str | None = None  # the file that says which landmark each marker is
    markers: bool = False  # a bone for each point, and no body
    hold: Sequence[str] = ()  # what is in the hands, as `props.holding` takes it

    def __post_init__(self) -> None:
        for name, value, low, high in (("height", self.height, 0.01, 1000), ("rate", self.rate, 1, 10_000)):
            if value is not None and not low <= value <= high:
                raise UsageError(f"The {name} must be from {low:g} to {high:g}, not {value:g}.")
        if self.floor is not None and not math.isfinite(self.floor):
            raise UsageError(f"The floor must be a finite number, not {self.floor}.")


def with_roles(motion: Motion, corrections: Corrections, skin: Array | None = None) -> Motion:
    """Limbs that lack a foot or a hand get a virtual one, after all real joints."""
    return assign_roles(motion, corrections.roles, skin)


def recognise(motion: Motion, corrections: Corrections, unit: float | None = None, skin: Array | None = None) -> Motion:
    """Fill in the skeleton's roles and stature and the clip's setup, and bring it to metres.

    `unit` is metres in a source unit where that is known. `skin` is the mesh at rest, (vertices, 3).
    """
    if motion.skeleton.roles is None:
        motion = with_roles(motion, corrections, skin)
    motion = virtual_ends.with_level_feet(motion)
    motion = motion.with_setup(calibration_frames=count_calibration_frames(motion))
    motion = replace(motion, skeleton=replace(motion.skeleton, stature=_stature(motion, skin)))
    floor = measurements.floor_level(motion) if corrections.floor is None else corrections.floor * motion.setup.unit
    motion = motion.with_setup(floor=floor)
    if corrections.height is not None and motion.skeleton.stature > 0:
        unit = motion.setup.unit * corrections.height / motion.skeleton.stature
    if unit:
        return motion.in_unit(unit, units.unit_name(unit))
    return motion.in_unit(*units.infer_unit(motion))


def as_on(motion: Motion, skeleton: Skeleton) -> Motion:
    """Another clip of a recognised character. Only its own calibration frames and floor are found.

    The clip has the skeleton's real joints, in the same order and already in metres.
    """
    motion = virtual_ends.with_level_feet(virtual_ends.on_skeleton(motion, skeleton))
    motion = motion.with_setup(calibration_frames=count_calibration_frames(motion))
    return motion.with_setup(floor=measurements.floor_level(motion))


def _stature(motion: Motion, skin: Array | None) -> float:
    from_skin = 0.0 if skin is None else measurements.skin_height(motion, skin)
    return from_skin or measurements.stature(motion)


def assumptions(motion: Motion) -> list[Note]:
    """What was guessed about the size, for the user to check."""
    notes = []
    if motion.skeleton.roles is None:
        notes.append(
            Note.assumed("No humanoid was found, so the height is measured from the lowest joint to the highest.")
        )
    if motion.setup.unit_name == units.ASSUMED:
        notes.append(
            Note.assumed(
                f"The unit of length is unknown, so the actor is assumed to be {units.ASSUMED_HEIGHT} m tall. "
                "Give the actor's height to correct this."
            )
        )
    return notes
