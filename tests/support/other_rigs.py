"""The sample character as other riggers might have built it. Its bones' axes are the world's at rest."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from motion_style.core.anatomy.recognition import Corrections, recognise
from motion_style.core.clip.motion import unit_scales
from motion_style.core.maths import quat

from . import clips

KNUCKLE_BONE = 0.035  # metres


def _turn(degrees):
    return quat.from_vector(np.radians(degrees))


def rebuilt(motion, hips=None, **offsets):
    """With other offsets from their parents for both sides' bones, given for the left. `hips` is a height at rest."""
    old = motion.skeleton
    rest = np.array(old.rest_translations)
    for name, offset in offsets.items():
        rest[old.index(f"{name}.L")] = offset
        rest[old.index(f"{name}.R")] = np.multiply(offset, [-1, 1, 1])
    if hips is not None:
        rest[0, 2] = hips
    skeleton = replace(old, rest_translations=rest)
    return replace(motion, skeleton=skeleton, translations=motion.translations + rest - old.rest_translations)


def booted(motion):
    """With ankles 14 cm above the sole, and longer feet."""
    return rebuilt(motion, hips=1.035, Toe=(0, -0.2, -0.12))


def captured(motion, foot_pitch=0):
    """The same movement, over a rest pose whose hips are at the origin and whose toes point down by these degrees."""
    old = motion.skeleton
    pitch = _turn([foot_pitch, 0, 0])
    feet = [old.index("Foot.L"), old.index("Foot.R")]
    toes = [old.index("Toe.L"), old.index("Toe.R")]
    turns = np.array(motion.rotations)
    turns[:, feet + toes] = quat.difference(turns[:, feet + toes], pitch)
    turns[:, toes] = quat.multiply(pitch, turns[:, toes])
    pitched = rebuilt(replace(motion, rotations=turns), Toe=quat.rotate(pitch, old.rest_translations[toes[0]]))
    rest = np.array(pitched.skeleton.rest_translations)
    rest[0] = 0
    return replace(pitched, skeleton=replace(old, rest_translations=rest))


def facing_back(motion):
    """Built and animated facing +Y."""
    turned = clips.facing(motion, np.pi)
    rest = np.array(motion.skeleton.rest_rotations)
    rest[0] = _turn([0, 0, 180])
    return replace(turned, skeleton=replace(motion.skeleton, rest_rotations=rest))


def with_fingers(motion, names, joints=3, metacarpals=False, at_rest=0, curls=None, rolled=False):
    """With digits on the left hand, the thumb first. Each joint of a digit bends by its curl, in degrees.

    Bones are called by their digit and a number from 1, and end in a marker whose number is 9.
    """
    old = motion.skeleton
    random = np.random.default_rng(1)
    bones = []  # name, parent, offset, rest rotation and rotation
    for digit in reversed(range(len(names))):
        name = names[digit]
        across = np.linspace(-0.03, 0.03, len(names) - 1)[digit - 1]
        base = np.array([0.09, across, 0] if digit else [0.025, -0.025, -0.01])
        along = np.array([1.0, 0, 0] if digit else [0.6, -0.8, 0])
        hinge = np.cross([0, 0, 1], along)
        curl = at_rest if curls is None else curls[digit]
        line = [(f"{name}0", 0.3 * base, 0, 0)] if metacarpals and digit else []
        line += [(f"{name}1", 0.7 * base if line else base, at_rest, curl)]
        line += [(f"{name}{number}", KNUCKLE_BONE * along, at_rest, curl) for number in range(2, joints + 1)]
        line += [(f"{name}9" if joints == 3 else f"{name}9_end", KNUCKLE_BONE * along, 0, 0)]
        parent = old.index("Hand.L")
        parent_axes = quat.IDENTITY
        for bone, offset, *bends in line:
            axes = Rotation.random(random_state=random).as_quat() if rolled else quat.IDENTITY
            turns = [quat.relative(parent_axes, quat.multiply(_turn(bend * hinge), axes)) for bend in bends]
            bones.append((bone, parent, quat.unrotate(parent_axes, offset), *turns))
            parent = len(old) + len(bones) - 1
            parent_axes = axes
    added, parents, offsets, rests, turns = zip(*bones, strict=True)
    skeleton = replace(
        old,
        names=old.names + added,
        parents=old.parents + parents,
        rest_rotations=np.vstack([old.rest_rotations, rests]),
        rest_translations=np.vstack([old.rest_translations, offsets]),
        tips=np.vstack([old.tips, np.zeros((len(added), 3))]),
    )
    each_frame = (len(motion), 1, 1)
    handed = replace(
        motion,
        skeleton=skeleton,
        rotations=np.hstack([motion.rotations, np.tile(turns, each_frame)]),
        translations=np.hstack([motion.translations, np.tile(offsets, each_frame)]),
        scales=unit_scales(len(motion), len(skeleton)),
    )
    return recognise(handed, Corrections())


def with_root_and_control(motion, control):
    """With a bone called Root above the hips, and beside them a control of this name."""
    old = motion.skeleton

    def around(values, root, last):
        """Values (..., joints, axes) between those of the two new bones."""
        first, final = (np.broadcast_to(value, values[..., :1, :].shape) for value in (root, last))
        return np.concatenate([first, values, final], axis=-2)

    ahead = (0, -1, 1.5)
    skeleton = replace(
        old,
        names=("Root", *old.names, control),
        parents=(-1, *(parent + 1 for parent in old.parents), 0),
        rest_rotations=around(old.rest_rotations, quat.IDENTITY, quat.IDENTITY),
        rest_translations=around(old.rest_translations, 0, ahead),
        tips=around(old.tips, 0, 0),
        roles=None,
    )
    rooted = replace(
        motion,
        skeleton=skeleton,
        rotations=around(motion.rotations, quat.IDENTITY, quat.IDENTITY),
        translations=around(motion.translations, 0, ahead),
        scales=unit_scales(len(motion), len(skeleton)),
    )
    return recognise(rooted, Corrections())
