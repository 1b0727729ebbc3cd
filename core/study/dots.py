"""Point-light displays: where each dot is on each frame, and the pictures."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..analysis import signals
from ..anatomy import measurements
from ..anatomy.standard_pose import t_pose
from ..clip import cycles, timing
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..clip.skeleton import SIDES
from ..errors import MotionError
from ..formats.fitting.names import landmark
from ..maths import quat
from ..maths.filters import smooth
from ..maths.vectors import Array, Z, unit
from ..settings import setting

MARKERS = "markers"
_HEAD_CENTRE = 0.94  # body heights above the floor
_PALM = 0.05  # body heights beyond the wrist
# In body heights. Above the figure's middle, to leave room for jumps and raised arms.
_PICTURE_CENTRE = 0.65
_FOLLOWS_IN = 0.3  # seconds over which the hips' path is smoothed, to show a clip in place
_TRAVEL_SMOOTHING = 0.5  # seconds
_LEAST_TRAVEL = 0.5  # metres, that tell which way someone faces
_BYTES_A_DOT = 100  # on one frame, at the peak
_MOST_PIXELS = 1_000_000  # that are drawn in one go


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
            MARKERS: "The file's own markers or keypoints, with no body fitted",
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
    """Each dot's path, (frames, 3)."""
    roles = clip.skeleton.humanoid("A point-light display")
    stature = clip.skeleton.stature
    if roles.head is None or not roles.arms:
        raise MotionError(
            "A point-light display needs a head and two arms. Name their bones with Correct Rig, or --role."
        )
    at = np.moveaxis(positions(clip), 1, 0)
    pelvis, chest = (at[[limb.upper for limb in pair]].mean(axis=0) for pair in (roles.legs, roles.arms))
    # Some rigs put the head's joint at its centre, and some at the top of the neck.
    rise = _HEAD_CENTRE * stature - t_pose(clip).positions[roles.head, 2]
    found = {"head": at[roles.head] + max(rise, 0) * unit(at[roles.head] - chest)}
    for pair, names in ((roles.arms, ("shoulder", "elbow", "wrist")), (roles.legs, ("hip", "knee", "ankle"))):
        found |= {
            f"{side}_{name}": at[j]
            for side, limb in zip(SIDES, pair, strict=True)
            for name, j in zip(names, limb.joints, strict=True)
        }
    found |= {"chest": chest, "pelvis": pelvis, "waist": (chest + pelvis) / 2}
    for side, arm, leg in zip(SIDES, roles.arms, roles.legs, strict=True):
        found[f"{side}_hand"] = at[arm.end] + _PALM * stature * unit(at[arm.end] - at[arm.lower])
        found[f"{side}_toe"] = measurements.foot_points(clip, leg)[:, 1]
    return dict(list(found.items())[: int(count)])


def _facing_of_markers(found: dict[str, Array]) -> float:
    """Radians from facing -Y: by the markers' sides if their names tell them, or else by the way that they travel."""
    marks = {mark: path.mean(axis=0) for name, path in found.items() if (mark := landmark(name))}
    rights = {mark.kind: place for mark, place in marks.items() if mark.side == "right"}
    spans = [place - rights[mark.kind] for mark, place in marks.items() if mark.side == "left" and mark.kind in rights]
    if spans:
        across = np.sum(spans, axis=0)
        return float(np.arctan2(across[1], across[0]))
    travel = np.mean([path[-1] - path[0] for path in found.values()], axis=0)
    return float(np.arctan2(travel[0], -travel[1])) if np.hypot(*travel[:2]) > _LEAST_TRAVEL else 0.0


def _projected(clip: Motion, display: Display) -> Dots:
    if display.dots == MARKERS:
        at = positions(clip)[:, 1:]
        found = dict(zip(clip.skeleton.names[1:], np.moveaxis(at, 1, 0), strict=True))
        hips = at.mean(axis=1, keepdims=True) * [1, 1, 0]
        facing = _facing_of_markers(found)
    else:
        found = _in_the_world(clip, display.dots)
        hips = positions(clip, signals.free_joints(clip)[:1]) * [1, 1, 0]
        facing = float(np.angle(np.exp(1j * signals.heading(clip)).mean()))
    centre = smooth(hips, _FOLLOWS_IN, clip.rate) if display.in_place else (hips.min(axis=0) + hips.max(axis=0)) / 2
    turn = quat.about(Z, np.radians(display.azimuth) - facing)
    turned = quat.rotate(turn, np.stack(list(found.values()), axis=1) - centre)
    places = (turned[..., [0, 2]] - [0, clip.setup.floor]) / clip.skeleton.stature - [0, _PICTURE_CENTRE]
    return Dots(list(found), places * display.height, np.ones(places.shape[:2], bool))


def _shifted_in_time(paths: Array, period: int | None, random: np.random.Generator) -> Array:
    """Each of the paths, (frames, dots, 2), from a random moment. One that is no loop runs back and forth."""
    count = period or max(2 * len(paths) - 2, 1)
    frames = (np.arange(len(paths))[:, None] + random.integers(count, size=paths.shape[1])) % count
    return np.asarray(paths[np.where(frames < len(paths), frames, count - frames), np.arange(paths.shape[1])])


def _limited_lives(frames: int, dots: int, life: int, random: np.random.Generator) -> Array:
    """Which dots show, (frames, dots). `life` is in frames."""
    lit = random.permutation(dots)[: dots // 2]
    born = random.integers(life, size=dots // 2)
    visible = np.zeros((frames, dots), bool)
    for frame in range(frames):
        for slot in np.flatnonzero((frame + born) % life == 0):
            lit[slot] = random.choice(np.setdiff1d(range(dots), lit))
        visible[frame, lit] = True
    return visible


def _mask(places: Array, display: Display, period: int | None, random: np.random.Generator) -> Array:
    """Noise dots, (frames, mask, 2), that move as the figure's do, (frames, dots, 2), all over the picture."""
    movements = places - places.mean(axis=0)
    chosen = random.integers(places.shape[1], size=display.mask)
    copies = _shifted_in_time(movements[:, chosen], period, random)
    width, height = display.size
    return np.asarray(copies + random.uniform(-0.5, 0.5, (display.mask, 2)) * [width / height, 1])


def find_dots(motion: Motion, display: Display, seed: int) -> Dots:
    count = len(motion.skeleton.names) if display.dots == MARKERS else int(display.dots)
    timing.check_length(motion.duration * display.fps, count + display.mask, _BYTES_A_DOT)
    clip = timing.at_exact_rate(motion.performance(), display.fps)
    if len(clip) < 2:
        raise MotionError("The clip is shorter than two frames of video. Choose a longer one.")
    figure = _projected(clip, display)
    seam = cycles.seam(clip)
    period = None if seam == "none" else cycles.period(clip, seam)
    # A stream for each control, so that adding one leaves the others as they were.
    spatial, phase, noise, lives = (np.random.default_rng([seed, stream]) for stream in range(4))
    travel = np.zeros((len(clip), 1, 2))
    if not display.in_place:
        travel[..., 0] = smooth(figure.places.mean(axis=1, keepdims=True), _TRAVEL_SMOOTHING, display.fps)[..., 0]
    places = figure.places - travel
    if display.phase_scrambled:
        places = _shifted_in_time(places, period, phase)
    homes = places.mean(axis=0)
    if display.scrambled:
        places = places - homes + spatial.uniform(homes.min(axis=0), homes.max(axis=0), homes.shape)
    places = np.concatenate([places + travel, _mask(places, display, period, noise)], axis=1)
    if display.inverted:
        places[..., 1] *= -1
    visible = np.ones(places.shape[:2], bool)
    if display.lifetime:
        life = max(round(display.lifetime * display.fps), 1)
        visible = np.hstack([_limited_lives(len(clip), count, life, lives) for count in (len(homes), display.mask)])
    order = slice(None, None, -1 if display.reversed else 1)
    names = [*figure.names, *(f"noise_{number + 1}" for number in range(display.mask))]
    return Dots(names, places[order], visible[order])


def pictures(dots: Dots, display: Display) -> Iterator[Array]:
    """Each frame's grey levels, (height, width), top row first. Only a dot's rim is grey, so that it glides."""
    width, height = display.size
    radius = display.dot_size * height / 2
    patch = np.arange(-int(radius) - 1, int(radius) + 3)
    across, down = np.meshgrid(patch, patch)
    at_once = max(_MOST_PIXELS // across.size, 1)
    for places, visible in zip(dots.places, dots.visible, strict=True):
        centres = places[visible] * [height, -height] + [(width - 1) / 2, (height - 1) / 2]
        picture = np.zeros((height, width), np.uint8)
        for start in range(0, len(centres), at_once):
            centre_x, centre_y = centres[start : start + at_once].T[..., None, None]
            x = np.floor(centre_x).astype(int) + across
            y = np.floor(centre_y).astype(int) + down
            cover = np.clip(radius + 0.5 - np.hypot(x - centre_x, y - centre_y), 0, 1)
            inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
            np.maximum.at(picture, (y[inside], x[inside]), np.round(255 * cover[inside]).astype(np.uint8))
        yield picture
