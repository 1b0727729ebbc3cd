"""Our bodies in MuJoCo, and measures of a simulated clip from its joints' positions."""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from motion_style.core.clip.kinematics import positions

from . import geometry


def limb_error(a, b):
    """The mean angle between their limbs, in degrees."""
    roles = a.skeleton.roles
    ours, theirs = (
        np.concatenate([np.diff(positions(clip, limb.joints), axis=1) for limb in roles.legs + roles.arms], axis=1)
        for clip in (a, b)
    )
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(ours, theirs), axis=2), (ours * theirs).sum(axis=2))).mean()


def _rotation(quaternions):
    return Rotation.from_quat(quaternions, scalar_first=True)


def in_parents(placed, segment):
    """A segment's place and turn in its parent's axes, on each frame."""
    parent, turn = placed.body.parents[segment], _rotation(placed.rotations[:, segment])
    if parent < 0:
        return placed.origins[:, segment], turn
    back = _rotation(placed.rotations[:, parent]).inv()
    return back.apply(placed.origins[:, segment] - placed.origins[:, parent]), back * turn


def _words(numbers):
    return " ".join(map(str, np.ravel(numbers)))


def _model(body, segments, placing, joints):
    """Of these segments, the first being the root. `placing` and `joints` give each one's attributes and joints."""

    def written(segment):
        inertia = body.inertias[segment][[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
        mass = f'pos="{_words(body.centres[segment])}" mass="{body.masses[segment]}" fullinertia="{_words(inertia)}"'
        children = "".join(written(child) for child in segments if body.parents[child] == segment)
        return f'<body name="{segment}" {placing(segment)}><inertial {mass}/>{joints(segment)}{children}</body>'

    return mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{written(segments[0])}</worldbody></mujoco>")


def inverse_dynamics(placed, pushes=()):
    """MuJoCo's torques in the world's axes, without the first and last frame. A push is (segment, forces, points)."""
    segments = range(len(placed.body.names))
    # Joints between two segments, such as a collarbone, make the second one slide on the first.
    free = "".join(f'<joint type="slide" axis="{_words(axis)}"/>' for axis in np.eye(3)) + '<joint type="ball"/>'
    model = _model(placed.body, segments, lambda _: "", lambda _: free)
    data, bodies = mujoco.MjData(model), [model.body(str(segment)) for segment in segments]
    poses = np.zeros((len(placed.origins), model.nq))
    for segment, own in zip(segments, bodies, strict=True):
        place, turn = in_parents(placed, segment)
        first = model.jnt_qposadr[own.jntadr[0]]
        poses[:, first : first + 7] = np.hstack([place, turn.as_quat(scalar_first=True)])
    speeds = np.zeros((len(poses) - 1, model.nv))
    for speed, before, after in zip(speeds, poses, poses[1:], strict=False):
        mujoco.mj_differentiatePos(model, speed, 1 / placed.rate, before, after)
    found = []
    for frame in range(1, len(poses) - 1):
        data.qpos, data.qvel = poses[frame], speeds[frame - 1 : frame + 1].mean(axis=0)
        data.qacc = (speeds[frame] - speeds[frame - 1]) * placed.rate
        mujoco.mj_inverse(model, data)
        needed = np.array(data.qfrc_inverse)
        for segment, forces, points in pushes:
            mujoco.mj_applyFT(model, data, -forces[frame], np.zeros(3), points[frame], bodies[segment].id, needed)
        found.append(_rotation(placed.rotations[frame]).apply([needed[own.dofadr[0] + 3 :][:3] for own in bodies]))
    return np.array(found)


def swinging_arm(placed, joints, servos, steps=20):
    """The left upper arm's angle off its target in MuJoCo, (frames, 3). Only the shoulder's target may move."""
    arm = [placed.body.names.index(f"left_{kind}") for kind in ("upper_arm", "forearm", "hand")]
    freedoms = np.isin(joints.owners, arm)
    shoulder = _rotation(placed.rotations[:, arm[0]])

    def placing(segment):
        place, turn = (placed.origins[:, segment], shoulder) if segment == arm[0] else in_parents(placed, segment)
        return f'pos="{_words(place[0])}" quat="{_words(turn[0].as_quat(scalar_first=True))}"'

    elbow = f'<joint axis="{_words(joints.axes[joints.owners == arm[1]])}"/>'
    model = _model(placed.body, arm, placing, lambda segment: elbow if segment == arm[1] else '<joint type="ball"/>')
    model.opt.timestep = 1 / (placed.rate * steps)
    data, still = mujoco.MjData(model), mujoco.MjData(model)
    stiffness, damping = (servos.stiffness + servos.passive)[freedoms], (servos.damping + servos.friction)[freedoms]
    frames = np.arange(len(placed.rotations))
    targets = Slerp(frames, shoulder[0].inv() * shoulder)(np.arange(frames[-1] * steps + 1) / steps)
    off, found = np.zeros(model.nv), []
    for target in targets.as_quat(scalar_first=True):
        still.qpos[:4] = target
        mujoco.mj_forward(model, still)  # for the torque that bears the arm where it should be
        before = np.array(off)
        mujoco.mj_differentiatePos(model, off, 1, still.qpos, data.qpos)
        data.qfrc_applied = still.qfrc_bias - stiffness * off - damping * (off - before) / model.opt.timestep
        mujoco.mj_step(model, data)
        found.append(np.array(off[:3]))
    return np.array(found[::steps])


def pressure(motion, kilograms=0, hand="Hand.R", mass=75):
    """The centre of pressure of the sample body with a load, (frames, 2), by the cart-table model."""
    centre = (mass * geometry.centre_of_mass(motion) + kilograms * geometry.at(motion, hand)) / (mass + kilograms)
    pushed = np.gradient(np.gradient(centre, axis=0), axis=0) * motion.rate**2
    return centre[:, :2] - centre[:, 2:] * pushed[:, :2] / (geometry.GRAVITY + pushed[:, 2:])
