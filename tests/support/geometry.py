"""Plain measures of the sample character, which share nothing with what the effects solve against.

It faces -Y, its left is +X and up is +Z. Lengths are in metres and angles in degrees.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from motion_style.core.clip.kinematics import orientations, positions

LEFT, BACK, UP = np.eye(3)
AHEAD = -BACK
GRAVITY = 9.81


def _rotation(quaternions):
    return Rotation.from_quat(np.roll(quaternions, -1, axis=-1).reshape(-1, 4))


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


def at(motion, bone):
    """Where a bone starts, (frames, 3)."""
    return positions(motion, [motion.skeleton.index(bone)])[:, 0]


def line(motion, start, end):
    return at(motion, end) - at(motion, start)


def pointing(motion, bone, direction):
    """A direction of the rest pose, as a bone carries it."""
    return _rotation(orientations(motion)[:, motion.skeleton.index(bone)]).apply(np.array(direction))


def angle(vectors, zero, towards):
    """How far vectors are turned from one direction towards another."""
    return np.degrees(np.arctan2(vectors @ towards, vectors @ zero))


def speed(motion, path):
    return norm(np.diff(path, axis=0)) * motion.rate


def between(motion, start, end):
    """Which frames lie between two times."""
    return (motion.times > start - 1e-6) & (motion.times < end + 1e-6)


def amplitude(motion, values, hz):
    """Of the sine wave of this frequency that fits the values best."""
    phase = 2 * np.pi * hz * motion.times
    waves = np.column_stack([np.sin(phase), np.cos(phase), np.ones(len(motion)), motion.times])
    sine, cosine, _, _ = np.linalg.lstsq(waves, values, rcond=None)[0]
    return np.hypot(sine, cosine)


def height(motion):
    """Of the top of the head in the rest pose."""
    head = motion.skeleton.index("Head")
    return at(motion.at_rest(), "Head")[0, 2] + motion.skeleton.tips[head, 2]


def leg_length(motion):
    return norm(line(motion, "Thigh.L", "Shin.L")[0]) + norm(line(motion, "Shin.L", "Foot.L")[0])


def travel(motion):
    """How far ahead the hips get."""
    hips = at(motion, "Hips")
    return (hips[-1] - hips[0]) @ AHEAD


def bounce(motion):
    return at(motion, "Hips")[:, 2].std()


def lean(motion):
    """Forward, of the line from the hips to the neck."""
    return angle(line(motion, "Hips", "Neck"), UP, AHEAD)


def tilt(motion):
    """To the left, of the line from the hips to the neck."""
    return angle(line(motion, "Hips", "Neck"), UP, LEFT)


def twist(motion):
    """Of the shoulders, to the left."""
    return angle(line(motion, "UpperArm.R", "UpperArm.L"), LEFT, BACK)


def slouch(motion):
    """How much further forward the upper back tips than the pelvis."""
    return angle(line(motion, "Chest", "Neck"), UP, AHEAD) - angle(line(motion, "Spine", "Chest"), UP, AHEAD)


def head_pitch(motion):
    """Downward."""
    return angle(pointing(motion, "Head", AHEAD), AHEAD, -UP)


def shoulder_height(motion):
    """Of the left shoulder along the upper back, from the chest."""
    return (line(motion, "Chest", "UpperArm.L") * pointing(motion, "Chest", UP)).sum(axis=1)


def arm_swing(motion, side="L"):
    """Of the upper arm, forward from hanging."""
    return angle(line(motion, f"UpperArm.{side}", f"Forearm.{side}"), -UP, AHEAD)


def arm_spread(motion):
    """Of the left upper arm, outward from hanging."""
    return angle(line(motion, "UpperArm.L", "Forearm.L"), -UP, LEFT)


def _bend(upper, lower, hinge):
    across = (np.cross(upper, lower) * hinge).sum(axis=1)
    return np.degrees(np.arctan2(across, (upper * lower).sum(axis=1)))


def elbow_bend(motion):
    """Of the left arm. Below zero it bends backwards."""
    upper, lower = line(motion, "UpperArm.L", "Forearm.L"), line(motion, "Forearm.L", "Hand.L")
    return _bend(upper, lower, pointing(motion, "UpperArm.L", -UP))


def knee_bend(motion):
    """Of the left leg. Below zero it bends backwards."""
    upper, lower = line(motion, "Thigh.L", "Shin.L"), line(motion, "Shin.L", "Foot.L")
    return _bend(upper, lower, pointing(motion, "Thigh.L", LEFT))


def stance_width(motion):
    return (line(motion, "Foot.R", "Foot.L") @ LEFT).mean()


def slide(motion):
    """The mean level speed of the stiller toe. In the sample walk one toe or the other is always planted."""
    left, right = (speed(motion, at(motion, toe)[:, :2]) for toe in ("Toe.L", "Toe.R"))
    return np.minimum(left, right).mean()


def centre_of_mass(motion):
    """From the middles of the segments, with textbook shares of the body's mass."""
    segments = [("Hips", "Neck", 0.497), ("Head", "Head", 0.081)]
    for side in "LR":
        segments += [
            (f"UpperArm.{side}", f"Forearm.{side}", 0.028),
            (f"Forearm.{side}", f"Hand.{side}", 0.016),
            (f"Hand.{side}", f"Hand.{side}", 0.006),
            (f"Thigh.{side}", f"Shin.{side}", 0.1),
            (f"Shin.{side}", f"Foot.{side}", 0.0465),
            (f"Foot.{side}", f"Toe.{side}", 0.0145),
        ]
    return sum(share * (at(motion, start) + at(motion, end)) / 2 for start, end, share in segments)


def fall(motion, frames):
    """The downward acceleration of the parabola that fits the centre of mass over these frames."""
    return -2 * np.polyfit(motion.times[frames], centre_of_mass(motion)[frames, 2], 2)[0]


def turn_between(first, second):
    """The angles between two arrays of quaternions."""
    radians = (_rotation(first).inv() * _rotation(second)).magnitude()
    return np.degrees(radians).reshape(first.shape[:-1])


def pose_change(before, after):
    """How far each bone is turned against its parent, (frames, bones), over the frames that both clips have."""
    count = min(len(before), len(after))
    return turn_between(before.rotations[:count], after.rotations[:count])


def distance(first, second):
    """The furthest that any joint of one clip is from its place in the other."""
    return norm(positions(first) - positions(second)).max()
