"""The body with mass, against MuJoCo, and at the ends of its settings."""

import numpy as np
import pytest

from motion_style.core.analysis.physics import body, torques, tracking
from motion_style.core.analysis.physics.body import Placed
from motion_style.core.clip import timing

from support import acts, geometry, physics
from support.acts import after, sample, walk
from support.geometry import BACK


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def placed_at_120(name, load=0):
    motion = timing.at_exact_rate(sample(name), 120)
    return motion, Placed.of(body.loaded(body.of_clip(motion), motion, load, "left_hand"), motion).without_noise(7.5)


@pytest.mark.parametrize(("name", "load"), [("kick", 0), ("wave", 0), ("walk", 15), ("jump", 0)])
def test_torques_are_mujocos(name, load):
    motion, placed = placed_at_120(name, load)
    forces, points = torques.ground_forces(motion, placed)
    feet = [placed.body.names.index(foot) for foot in ("left_foot", "right_foot")]
    pushes = [(foot, forces[:, side], points[:, side]) for side, foot in enumerate(feet)]
    for ours, theirs in (
        (torques.hanging(placed), physics.inverse_dynamics(placed)),
        (torques.standing(placed, forces, points), physics.inverse_dynamics(placed, pushes)),
    ):
        for segment in range(1, len(placed.body.names)):
            assert rms(ours[1:-1, segment] - theirs[:, segment]) < 0.02 * rms(theirs[:, segment])


@pytest.mark.parametrize("stiffness", [1, 0.2])
def test_an_arm_swings_as_in_mujoco(stiffness):
    motion = timing.at_exact_rate(acts.reaching(), 120)
    own = body.of_clip(motion)
    joints, target = tracking.Joints(motion, own), Placed.of(own, motion)
    drive = tracking.Drive(trunk=1e4, head=1e4, legs=1e4, arms=stiffness, damping=0.5, strength=100)
    servos = tracking.servos_of(motion, joints, own, drive)
    ours = joints.vectors(tracking.deviations(joints, servos, target, foreseen=1))[:, own.names.index("left_upper_arm")]
    theirs = physics.swinging_arm(target, joints, servos)
    assert np.degrees(np.abs(theirs).max()) > 3
    assert np.degrees(rms(ours - theirs)) < 0.3


def test_a_level_arm_needs_its_weight_times_its_lever():
    """An arm is 5% of 75 kg, and its centre is 28 cm from the shoulder: 10 of the shoulder's 70 newton-metres."""
    efforts = torques.efforts(acts.with_arms_forward(acts.standing(1), 85, "L"))
    assert efforts["left_upper_arm"].mean() == pytest.approx(10 / 70, rel=0.2)
    assert efforts["right_upper_arm"].mean() < 0.05


@pytest.mark.parametrize("stiffness", [1, 0.3])
def test_the_rate_does_not_matter(stiffness):
    slow = sample("kick")
    results = [after(clip, f"simulate stiffness={stiffness}") for clip in (slow, timing.at_exact_rate(slow, 120))]
    assert physics.limb_error(results[0], results[1].take(slice(None, None, 4))) < 0.5


def test_a_small_body_is_as_loose_as_a_large_one():
    """A quarter of the size, in half the time, carrying a sixty-fourth of the load."""
    large = sample("kick")
    small = after(large, "scale factor=0.25")
    results = after(large, "simulate stiffness=0.2 load=6.4"), after(small, "simulate stiffness=0.2 load=0.1")
    assert physics.limb_error(after(results[0], "scale factor=0.25"), results[1]) < 0.2 * physics.limb_error(
        large, results[0]
    )


def test_a_loop_stays_closed():
    result = after(walk(), "simulate stiffness=0.1 load=10")
    first, last = result.take(slice(0, 1)), result.take(slice(-1, None))
    assert geometry.distance(first, acts.moved(last, BACK, geometry.travel(result))) < 1e-3


@pytest.mark.parametrize("rate", [8, 30, 240])
@pytest.mark.parametrize(
    "settings",
    ["stiffness=0.01 damping=0", "stiffness=100 damping=10", "strength=0.01", "load=1000", "load=300 load_on=back"],
)
def test_it_stays_up_on_planted_feet_at_any_setting(rate, settings):
    source = timing.at_exact_rate(sample("kick"), rate)
    result = after(source, f"simulate {settings}")
    assert geometry.at(result, "Head")[:, 2].min() > 0.65 * geometry.at(source, "Head")[:, 2].min()
    standing = min(("Toe.L", "Toe.R"), key=lambda toe: np.ptp(geometry.at(source, toe)[:, 2]))
    assert geometry.norm(geometry.at(result, standing) - geometry.at(source, standing)).max() < 0.02
