"""Adapt: feet on hills and stairs, and seats and hands on furniture. The heights are worked out by formula."""

import numpy as np
import pytest
from scipy.spatial import Delaunay

from motion_style.core.display.sample_sit import SEAT_HEIGHT
from motion_style.core.errors import MotionError
from motion_style.core.world import mesh as meshes
from motion_style.core.world.mesh import TriangleMesh

from support import acts, clips, geometry, resting, sets, stages
from support.covering import covers
from support.geometry import UP, at, norm
from support.stages import curve_file, set_file, staged, warnings

HEEL, BALL = np.array([0, 0.05, -0.075]), np.array([0, -0.135, -0.075])  # under the sample's ankle


def onto(*parts):
    return f"adapt to={set_file(*stages.joined(*parts))}"


def soles(motion):
    """(frames, left and right, heel and ball, 3)."""
    size = geometry.leg_length(motion) / 0.84
    return np.array(
        [
            [at(motion, foot) + geometry.pointing(motion, foot, size * own) for own in (HEEL, BALL)]
            for foot in ("Foot.L", "Foot.R")
        ]
    ).transpose(2, 0, 1, 3)


def flat_on_the_ground(motion):
    """The soles wherever heel and ball both stand still, (stands, heel and ball, 3)."""
    points = soles(motion)
    return points[norm(np.gradient(points, axis=0)).max(axis=2) * motion.rate < 0.03]


@covers("adapt", "to")
@pytest.mark.parametrize("later", ["", "child age=5", "preset name=Sad", "posture stride=0.7 start=3"])
@pytest.mark.parametrize("first", ["", "path"])
def test_soles_lie_along_a_hill_and_never_go_in(first, later):
    follow = f"follow path={curve_file(stages.s_curve())}" if first else ""
    result = staged(sets.open_floor(), follow, onto(stages.terrain(cells=120)), later)
    flat, everywhere = flat_on_the_ground(result.motion), soles(result.motion)
    gaps = flat[..., 2] - stages.hill_height(flat[..., 0], flat[..., 1])
    assert len(flat) > 60 and gaps.min(axis=1).max() < 0.015
    assert np.percentile(gaps, 60 if "child" in later else 85) < 0.008  # a child stands on its toes at times
    assert (everywhere[..., 2] - stages.hill_height(everywhere[..., 0], everywhere[..., 1])).min() > -0.01
    end = stages.s_curve()[-1] if first else stages.hips(sets.open_floor())[-1]
    assert norm((stages.hips(result.motion)[-1] - end)[:2]) < 0.12 and "frames in" not in warnings(result)


def test_the_hips_follow_the_ground_and_the_timing_stays():
    walk = sets.open_floor()
    hips = stages.hips(staged(walk, onto(stages.terrain())).motion)
    over_ground = hips[:, 2] - stages.hill_height(hips[:, 0], hips[:, 1])
    assert np.abs(over_ground - stages.hips(walk)[:, 2]).max() < 0.12


@covers("adapt", "lean")
@pytest.mark.parametrize(("slope", "lean", "degrees"), [(15, 1, 6), (15, 2, 12), (15, 0, 0), (-15, 1, -1.8)])
def test_the_trunk_leans_into_a_slope(slope, lean, degrees):
    ramp = stages.terrain(lambda x, y: -np.tan(np.radians(slope)) * y, cells=1)
    result = staged(acts.one_off_walk(), f"{onto(ramp)} lean={lean}").motion
    assert np.median(geometry.lean(result) - geometry.lean(acts.one_off_walk())) == pytest.approx(degrees, abs=1)


@pytest.mark.parametrize("later", ["", "child age=7", "preset name=Old"])
@pytest.mark.parametrize("rise", [stages.RISE, -stages.RISE])
@pytest.mark.parametrize("first", [1.7, 2.0])
def test_a_level_walk_takes_each_tread_with_a_whole_foot(rise, first, later):
    result = staged(sets.open_floor(), onto(stages.stairs(rise, first=first)), later).motion
    flat, everywhere = flat_on_the_ground(result), soles(result)
    treads = stages.stair_height(flat[..., 1], rise, first=first)
    assert (treads[:, 0] == treads[:, 1]).all() and (flat[..., 2] - treads).min(axis=1).max() < 0.015
    assert len(np.unique(treads)) == stages.TREADS + 1
    assert (everywhere[..., 2] - stages.stair_height(everywhere[..., 1], rise, first=first)).min() > -0.01
    assert norm((stages.hips(result)[-1] - stages.hips(sets.open_floor())[-1])[:2]) < 0.16
    assert norm(np.diff(at(result, "Foot.L"), 2, axis=0)).max() * result.rate**2 < 90


def test_a_walk_that_was_captured_on_stairs_comes_down_to_a_floor():
    assert np.abs(flat_on_the_ground(staged(sets.stairs(), onto(stages.floor())).motion)[..., 2]).max() < 0.012


@pytest.mark.parametrize("first", [0.7, 1.0, 1.3, 1.6])
def test_no_step_lunges_for_a_kerb_near_the_start(first):
    way = f"follow path={curve_file(np.array([(0, 0, 0), (0, -5, 0)]))}"
    level = staged(acts.walk(1), way).motion
    result = staged(acts.walk(1), way, onto(stages.floor(), stages.box((-2, -9, 0), (2, -first, 0.12)))).motion
    assert stages.step_lengths(result).max() < 1.15 * stages.step_lengths(level).max()
    assert stages.hips(result)[:, 2].min() > stages.hips(level)[:, 2].min() - 0.06


def bench(height, front=-4.75):
    """It faces +Y, where the sample comes from."""
    return stages.box((-1, front - 0.45, height - 0.05), (1, front, height))


@pytest.mark.parametrize(("height", "front"), [(0.3, -5.2), (0.45, -5.5), (0.5, -5.0)])
def test_one_sit_serves_seats_of_several_heights(height, front):
    result = staged(clips.clip("sit"), onto(stages.floor(), bench(height, front))).motion
    hips, own = stages.hips(result)[-1], stages.hips(clips.clip("sit"))[-1]
    assert hips[2] - height == pytest.approx(own[2] - SEAT_HEIGHT, abs=0.03) and 0.1 < front - hips[1] < 0.33
    assert np.abs(soles(result)[-1, :, 1, 2]).max() < 0.012 and at(result, "Shin.L")[-1, 1] > front + 0.04


def test_a_clip_that_ends_as_it_sits_down_finds_its_seat():
    sit = clips.clip("sit")
    seated = int(np.argmax(stages.hips(sit)[:, 2] < stages.hips(sit)[-1, 2] + 0.005))
    result = staged(sit.take(slice(0, seated + 3)), onto(stages.floor(), bench(0.3, -5.2))).motion
    assert stages.hips(result)[-1, 2] - 0.3 == pytest.approx(stages.hips(sit)[-1, 2] - SEAT_HEIGHT, abs=0.03)


@pytest.mark.parametrize("order", [1, -1])
def test_a_childs_legs_dangle_from_a_bench(order):
    result = staged(clips.clip("sit"), *["child age=5", onto(stages.floor(), bench(0.5, -5.2))][::order]).motion
    assert 0.5 < stages.hips(result)[-1, 2] < 0.61 and soles(result)[-1, ..., 2].min() > 0.1
    assert at(result, "Shin.L")[-1, 1] > -5.2 and stages.skate(result.take(slice(0, 150))) < 0.02


@pytest.mark.parametrize("higher", [-0.15, 0.12])
def test_a_hand_moves_to_the_surface_near_it(higher):
    clip = resting.holding_a_rail()
    palm = np.median(resting.palm(clip), axis=0)
    table = stages.box(palm + [-0.5, -0.5, higher - 0.05], palm + [0.5, 0.1, higher])  # noqa: RUF005
    held = resting.palm(staged(clip, onto(stages.floor(), table)).motion)[30:-30]
    assert np.abs(held[:, 2] - palm[2] - higher - 0.025).max() < 0.025 and np.ptp(held, axis=0).max() < 0.02


def test_a_body_that_lies_lies_along_the_slope():
    result = staged(resting.lying(), onto(stages.terrain(lambda x, y: 0.3 * y, cells=1))).motion
    over = [at(result, bone)[-1] @ [0, -0.3, 1] for bone in ("Foot.L", "Hips", "Head")]
    assert min(over) > 0.02 and max(over) < 0.22


def test_it_walks_under_a_bridge_and_not_over_it():
    result = staged(sets.open_floor(), onto(stages.floor(), stages.box((-2, -4, 2.2), (2, -2, 2.4))))
    assert soles(result.motion)[..., 2].max() < 0.3 and not warnings(result)


@pytest.mark.parametrize(
    ("parts", "words", "where"),
    [
        ([stages.box((-3, -2, -1), (3, 3, 0)), stages.box((-3, -9, -1), (3, -3, 0))], "walks on air", "y -2 m"),
        ([stages.floor(), stages.box((-3, -3.4, 0), (3, -3, 1))], "1.00 m high is in the way", "y -3 m"),
        ([stages.terrain(lambda x, y: np.clip(-y - 2, 0, 2))], "too steep", "y -"),
    ],
)
def test_what_cannot_be_walked_is_passed_and_named(parts, words, where):
    result = staged(sets.open_floor(), onto(*parts))
    assert words in warnings(result) and where in warnings(result) and "frames in" in warnings(result)
    assert stages.hips(result.motion)[:, 2].min() > 0.65 and stages.hips(result.motion)[-1, 1] < -5


def test_a_missing_seat_is_named():
    assert "nothing to sit on" in warnings(staged(clips.clip("sit"), onto(stages.floor())))


def test_a_set_that_is_elsewhere_or_has_no_faces_or_too_many_is_refused(monkeypatch):
    for step, words in (
        ("adapt", "needs a set"),
        (onto(stages.box((5, 5, 0), (6, 6, 1))), "None of the set"),
        (f"adapt to={curve_file(stages.s_curve())}", "no faces"),
    ):
        with pytest.raises(MotionError, match=words):
            staged(sets.open_floor(), step)
    monkeypatch.setattr(meshes, "MOST_TRIANGLES", 100)
    with pytest.raises(MotionError, match="over the limit of 100"):
        staged(sets.open_floor(), onto(stages.terrain(cells=8)))


def test_heights_on_triangles_of_every_size_are_those_of_scipy():
    random = np.random.default_rng(0)
    places = random.normal(size=(600, 2)) * 10 ** random.uniform(-1.5, 1.5, (600, 1))
    heights, triangles = 0.1 * places[:, 0] + np.sin(places[:, 1]) / 10, Delaunay(places)
    points = np.column_stack(
        [random.normal(size=(2000, 2)) * 10 ** random.uniform(-1, 2, (2000, 1)), np.full(2000, 99)]
    )
    inside = triangles.find_simplex(points[:, :2])
    weights = np.einsum("nij,nj->ni", triangles.transform[inside, :2], points[:, :2] - triangles.transform[inside, 2])
    wanted = (np.column_stack([weights, 1 - weights.sum(axis=1)]) * heights[triangles.simplices[inside]]).sum(axis=1)
    found = TriangleMesh(np.column_stack([places, heights]), triangles.simplices).highest_under(points)
    assert np.isnan(found[inside < 0]).all()
    assert np.isnan(found[inside >= 0]).mean() < 0.01  # slivers that stand upright
    assert np.nanmax(np.abs(found - wanted)) < 1e-6


def test_the_nearest_point_may_be_on_a_face_an_edge_or_a_corner():
    wall = TriangleMesh(np.array([(0.0, 0, 0), (2, 0, 0), (0, 0, 2)]), np.array([(0, 1, 2)]))
    for point, nearest in (((0.5, 1, 0.5), (0.5, 0, 0.5)), ((2, 1, 2), (1, 0, 1)), ((-1, 0, -1), (0, 0, 0))):
        assert wall.nearest(np.array(point), 3) == pytest.approx(nearest)
    assert wall.nearest(5 * UP, 1) is None
