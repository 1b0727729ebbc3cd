"""Point-light displays: where each dot is on each frame, and the pictures."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..analysis import signals
from ..anatomy import measurements
from ..anatomy.standard_pose import stance
from ..clip import cycles, timing
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..clip.skeleton import SIDES
from ..errors import MotionError
from ..maths import rotations
from ..maths.filters import smooth
from ..maths.vectors import Array, Z, unit
from ..settings import setting


@dataclass(frozen=True)
class Display:
    size: tuple[int, ...] = setting((480, 480), limits=(64, 4096), unit="px", tip="Width and height of the video")
    fps: int = setting(30, limits=(1, 240), tip="Frames a second")
    dots: str = setting(
        "13",
        tip="Which dots",
        choices={
            "13": "Head and the limbs' joints",
            "15": "With chest and pelvis",
            "20": "With waist, hands and toes too",
        },
    )
    dot_size: float = setting(0.018, limits=(0.002, 0.2), tip="A dot's diameter, as a share of the picture's height")
    height: float = setting(0.55, limits=(0.05, 1), tip="Every actor's standing height, as a share of the picture's")
    azimuth: float = setting(0.0, limits=(-360, 360), unit="°", tip="0 faces the viewer, and 90 faces right")
    in_place: bool = setting(False, tip="Take the travel out")
    inverted: bool = setting(False, tip="Upside down")
    reversed: bool = setting(False, tip="Backwards in time")
    scrambled: bool = setting(False, tip="Each dot keeps its movement, at a random place in the figure's box")
    phase_scrambled: bool = setting(False, tip="Each dot keeps its place, and starts at a random moment")
    mask: int = setting(0, limits=(0, 2000), tip="How many noise dots, each moving as one of the figure's")
    lifetime: float | None = setting(
        None,
        limits=(0.001, 100),
        unit="s",
        tip="Half of the dots show, and each moves to another joint after this long",
    )


@dataclass(frozen=True, eq=False)
class Dots:
    names: list[str]
    places: Array  # (frames, dots, 2), from the picture's centre, right and up, in picture heights
    visible: Array  # (frames, dots)


def _in_the_world(clip: Motion, count: str) -> dict[str, Array]:
    roles, stature = clip.skeleton.humanoid("A point-light display"), clip.skeleton.stature
    if roles.head is None or not roles.arms:
        raise MotionError(
            "A point-light display needs a head and two arms. Name their bones with Correct Rig, or --role."
        )
    at = np.moveaxis(positions(clip), 1, 0)
    pelvis, chest = (at[[limb.upper for limb in pair]].mean(axis=0) for pair in (roles.legs, roles.arms))
    # Some rigs put the head's joint at its centre, and some at the top of the neck.
    rise = 0.94 * stature - stance(clip).positions[roles.head, 2]
    found = {"head": at[roles.head] + max(rise, 0) * unit(at[roles.head] - chest)}
    for pair, names in ((roles.arms, ("shoulder", "elbow", "wrist")), (roles.legs, ("hip", "knee", "ankle"))):
        found |= {
            f"{side}_{name}": at[j]
            for side, limb in zip(SIDES, pair, strict=True)
            for name, j in zip(names, limb.joints, strict=True)
        }
    found |= {"chest": chest, "pelvis": pelvis, "waist": (chest + pelvis) / 2}
    for side, arm, leg in zip(SIDES, roles.arms, roles.legs, strict=True):
        found[f"{side}_hand"] = at[arm.end] + 0.05 * stature * unit(at[arm.end] - at[arm.lower])
        found[f"{side}_toe"] = measurements.foot_points(clip, leg)[:, 1]
    return dict(list(found.items())[: int(count)])


def _projected(clip: Motion, display: Display) -> Dots:
    found, hips = _in_the_world(clip, display.dots), positions(clip, signals.free_joints(clip)[:1]) * [1, 1, 0]
    centre = smooth(hips, 0.3, clip.rate) if display.in_place else (hips.min(axis=0) + hips.max(axis=0)) / 2
    facing = np.angle(np.exp(1j * signals.heading(clip)).mean())
    turned = rotations.rotate(
        rotations.about(Z, np.radians(display.azimuth) - facing), np.stack(list(found.values()), axis=1) - centre
    )
    # The floor is a little below where it would centre the figure, to leave room for jumps and raised arms.
    places = (turned[..., [0, 2]] - [0, clip.setup.floor]) / clip.skeleton.stature - [0, 0.65]
    return Dots(list(found), places * display.height, np.ones(places.shape[:2], bool))


def _shifted_in_time(paths: Array, period: int | None, random: np.random.Generator) -> Array:
    """Each path from a random moment. One that is no loop runs back and forth, so that no dot leaps."""
    count = period or max(2 * len(paths) - 2, 1)
    frames = (np.arange(len(paths))[:, None] + random.integers(count, size=paths.shape[1])) % count
    return np.asarray(paths[np.where(frames < len(paths), frames, count - frames), np.arange(paths.shape[1])])


def _limited_lives(frames: int, dots: int, life: int, random: np.random.Generator) -> Array:
    lit, born, visible = (
        random.permutation(dots)[: dots // 2],
        random.integers(life, size=dots // 2),
        np.zeros((frames, dots), bool),
    )
    for frame in range(frames):
        for slot in np.flatnonzero((frame + born) % life == 0):
            lit[slot] = random.choice(np.setdiff1d(range(dots), lit))
        visible[frame, lit] = True
    return visible


def find_dots(motion: Motion, display: Display, seed: int) -> Dots:
    clip = timing.at_exact_rate(motion.performance(), display.fps)
    if len(clip) < 2:
        raise MotionError("The clip is shorter than two frames of video. Choose a longer one.")
    dots, seam = _projected(clip, display), cycles.seam(clip)
    period = None if seam == "none" else cycles.period(clip, seam)
    # A stream for each control, so that adding one leaves the others as they were.
    spatial, phase, noise, lives = (np.random.default_rng([seed, stream]) for stream in range(4))
    travel = smooth(dots.places.mean(axis=1, keepdims=True), 0.5, display.fps) * [not display.in_place, 0]
    places = dots.places - travel
    if display.phase_scrambled:
        places = _shifted_in_time(places, period, phase)
    homes = places.mean(axis=0)
    if display.scrambled:
        places = places - homes + spatial.uniform(homes.min(axis=0), homes.max(axis=0), homes.shape)
    copies = _shifted_in_time(
        (places - places.mean(axis=0))[:, noise.integers(len(homes), size=display.mask)], period, noise
    )
    copies += noise.uniform(-0.5, 0.5, (display.mask, 2)) * [display.size[0] / display.size[1], 1]
    places, visible = (
        np.concatenate([places + travel, copies], axis=1),
        np.ones((len(clip), len(homes) + display.mask), bool),
    )
    if display.lifetime:
        life = max(round(display.lifetime * display.fps), 1)
        for group in (slice(0, len(homes)), slice(len(homes), None)):
            visible[:, group] = _limited_lives(len(clip), visible[:, group].shape[1], life, lives)
    order = slice(None, None, -1 if display.reversed else 1)
    names = [*dots.names, *(f"noise_{number + 1}" for number in range(display.mask))]
    return replace(
        dots, names=names, places=(places * [1, -1 if display.inverted else 1])[order], visible=visible[order]
    )


def pictures(dots: Dots, display: Display) -> Iterator[Array]:
    """Each frame's grey levels, top row first. Only a dot's rim is grey, so that it glides between pixels."""
    width, height = display.size
    radius = display.dot_size * height / 2
    patch = np.arange(-int(radius) - 1, int(radius) + 3)
    for places, visible in zip(dots.places, dots.visible, strict=True):
        centres = places[visible] * [height, -height] + [(width - 1) / 2, (height - 1) / 2]
        x, y = np.broadcast_arrays(
            *(
                np.floor(centres[:, i, None, None]).astype(int) + grid
                for i, grid in enumerate(np.meshgrid(patch, patch))
            )
        )
        cover = np.clip(radius + 0.5 - np.hypot(x - centres[:, :1, None], y - centres[:, 1:, None]), 0, 1)
        inside, picture = (x >= 0) & (x < width) & (y >= 0) & (y < height), np.zeros((height, width), np.uint8)
        np.maximum.at(picture, (y[inside], x[inside]), np.round(255 * cover[inside]).astype(np.uint8))
        yield picture
