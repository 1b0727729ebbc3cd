from dataclasses import replace

import numpy as np
import pytest

from motion_style.core.clip import cycles, timing
from motion_style.core.clip.kinematics import positions
from motion_style.core.clip.motion import Scaling
from motion_style.core.errors import MotionError

from support import clips


@pytest.mark.parametrize("factor", [0.25, 0.7, 2.5])
def test_lengths_and_time_follow_the_law(factor):
    adult = clips.with_hips(clips.clip("kick"), lambda path: path - np.array([0, 0, 0.85])).with_setup(floor=-0.85)
    child = clips.run(adult, f"scale factor={factor}")
    assert len(child) - 1 == round((len(adult) - 1) * factor**0.5)
    floor = np.array([0, 0, -0.85])
    expected = floor + factor * (positions(adult)[[0, -1]] - floor)
    assert np.allclose(positions(child)[[0, -1]], expected)


@pytest.mark.parametrize("height", [0.9, 1.22, 4])
def test_gravity_is_kept(height):
    jump = clips.run(clips.clip("jump"), f"scale height={height}")
    flight = np.abs(jump.times / jump.duration * 2.6 - 1.25) < 0.2
    assert 2 * np.polyfit(jump.times[flight], positions(jump)[flight, 0, 2], 2)[0] == pytest.approx(-9.81, rel=0.02)


@pytest.mark.parametrize("step", ["scale", "scale actor_height=1.9", "scale mode=timing", "scale height=3"])
def test_the_same_height_twice_changes_nothing(step):
    once, twice = clips.run(clips.clip(), step), clips.run(clips.clip(), step, step)
    assert np.array_equal(once.translations, twice.translations)


def test_actor_height_overrides_the_rig():
    child = clips.run(clips.clip(), "scale height=1 actor_height=2")
    assert np.allclose(positions(child)[0] / child.setup.unit, positions(clips.clip())[0] / 2)


def test_timing_only_on_a_small_character_assumes_an_adult_actor():
    small = replace(clips.clip().resized(0.64), scaling=Scaling())
    result = clips.run(small, "scale mode=timing height=1.12")
    assert len(result) - 1 == round((len(small) - 1) * 0.8)
    assert np.allclose(positions(result)[0], positions(small)[0])


@pytest.mark.parametrize(("frames", "seam", "scaled"), [(34, "repeats", 29), (33, "leads_on", 28)])
def test_a_loop_still_closes_on_whole_frames(frames, seam, scaled):
    loop = clips.in_place(clips.clip()).take(slice(0, frames))
    result = clips.run(loop, f"scale factor={0.835**2}")
    assert (cycles.seam(loop), cycles.seam(result), len(result)) == (seam, seam, scaled)


def test_retime_and_trim():
    walk = clips.clip()
    assert clips.run(walk, "retime duration=2").duration == pytest.approx(2)
    assert np.allclose(clips.run(walk, "retime speed=2").translations, walk.translations[::2])
    assert np.array_equal(clips.run(walk, "trim start=1 end=2").rotations, walk.rotations[30:61])
    assert len(clips.run(walk.with_setup(calibration_frames=3), "trim")) == len(walk) - 3
    with pytest.raises(MotionError, match="leave nothing"):
        clips.run(walk, "trim start=50")


def test_time_map_goes_on_past_its_ends():
    warp = timing.TimeMap(np.array([0.0, 1, 2]), np.array([0.0, 2, 2.5]))
    assert warp(np.array([-1, 0.5, 1.5, 4])).tolist() == [-2, 1, 2.25, 3.5]


def test_half_a_frame_is_rounded_one_way_whatever_the_rates_rounding_error():
    clip = clips.clip().take(slice(0, 35))  # 34 frames long, and 42.5 at this speed
    rates = [clip.rate * (1 + error) for error in (-1e-9, 0, 1e-9)]
    results = [clips.run(replace(clip, rate=rate).with_setup(frame_time=1 / 30), "retime speed=0.8") for rate in rates]
    assert [round(result.duration * 30) for result in results] == [42] * 3
