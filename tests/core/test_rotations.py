import itertools

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from motion_style.core.maths import euler, quat

ORDERS = ["".join(order) for order in itertools.permutations("XYZ")]
A, B = (Rotation.from_quat(np.random.default_rng(seed).normal(size=(200, 4))) for seed in (1, 2))


def ours(rotation):
    return np.roll(rotation.as_quat(), 1, axis=-1)


def same(q, rotation):
    return quat.angle(q, ours(rotation)).max() < 1e-7


def test_algebra_matches_scipy():
    vectors = np.random.default_rng(0).normal(size=(200, 3))
    assert same(quat.multiply(ours(A), ours(B)), A * B)
    assert same(quat.from_matrix(A.as_matrix()), A)
    assert same(quat.from_vector(A.as_rotvec()), A)
    assert same(quat.mean(ours(A)), A.mean())
    assert np.allclose(quat.to_vector(-ours(A)), A.as_rotvec())
    assert np.allclose(quat.to_matrix(ours(A)), A.as_matrix())
    assert np.allclose(quat.rotate(ours(A), vectors), A.apply(vectors))
    assert np.allclose(quat.angle(ours(A), ours(B)), (A.inv() * B).magnitude())
    assert same(quat.slerp(ours(A)[0], -ours(A)[1], 0.3), Slerp([0, 1], A[:2])(0.3))


@pytest.mark.parametrize("target", [(0, 0, 1), (0, 0, -1), (1, 2, 3)])
def test_swing_reaches_equal_and_opposite_directions(target):
    up, target = np.array([0, 0, 1.0]), np.array(target) / np.linalg.norm(target)
    assert np.allclose(quat.rotate(quat.between(up, target), up), target)


@pytest.mark.parametrize("order", ORDERS)
def test_euler_matches_scipy(order):
    by_axis = A.as_euler(order.lower())[:, np.argsort(list(order))]
    assert same(euler.to_quaternion(by_axis, order), A)
    assert same(euler.to_quaternion(euler.from_quaternions(ours(A), order), order), A)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("axis", range(3))
def test_euler_curves_stay_continuous_through_two_whole_turns(order, axis):
    angles = np.zeros((145, 3)) + 0.2
    angles[:, axis] = np.radians(np.arange(145) * 5)  # lands exactly on gimbal lock
    found = euler.from_quaternions(euler.to_quaternion(angles, order), order)
    assert np.allclose(found, angles, atol=1e-6)


def test_axis_angle_stays_continuous_through_rest():
    turn = np.linspace(-7, 7, 141)
    values = euler.axis_angle_from_quaternions(quat.about(np.array([0, 0.6, 0.8]), turn))
    assert np.abs(np.diff(values, axis=0)).max() == pytest.approx(0.1)
    assert same(euler.axis_angle_to_quaternion(values), Rotation.from_rotvec(np.outer(turn, [0, 0.6, 0.8])))
