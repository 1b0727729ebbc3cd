import json
from dataclasses import replace

import numpy as np
import pytest

from motion_style import cli
from motion_style.core.analysis import expressivity
from motion_style.core.clip.kinematics import positions
from motion_style.core.errors import MotionError
from motion_style.core.formats import files

from support import clips, gestures


@pytest.fixture(scope="module")
def wave():
    return clips.clip("wave")


@pytest.mark.parametrize("name", ["spatial", "temporal", "fluidity", "power"])
@pytest.mark.parametrize("value", [-0.4, 0.5])
def test_what_is_applied_is_measured(wave, name, value):
    found = expressivity.report(clips.run(wave, f"expressivity {name}={value}"), wave)
    assert found[name] == pytest.approx(value, abs=0.1)


@pytest.mark.parametrize("name", ["activation", "repetition"])
def test_more_of_a_habit_is_measured(wave, name):
    assert expressivity.report(clips.run(wave, f"expressivity {name}=1"), wave)[name] == pytest.approx(1, abs=0.15)


def test_size_place_and_heading_are_no_expressivity(wave):
    found = expressivity.report(clips.facing(wave.resized(1.3), 2.0), wave)
    assert [found[name] for name in ("spatial", "temporal", "fluidity", "power")] == pytest.approx([0] * 4, abs=1e-3)


def test_a_fifth_faster_is_a_temporal_extent_of_one_and_more_hits_the_limit(wave):
    assert expressivity.report(replace(wave, rate=33), wave)["temporal"] == pytest.approx(0.5, abs=0.06)
    found = expressivity.report(replace(wave, rate=45), wave)
    assert found["temporal"] == 1 and found["beyond_limit"]["temporal"] > 2


def test_positive_is_wider_and_faster(wave):
    start = gestures.reach_and_speed(wave)
    assert gestures.reach_and_speed(clips.run(wave, "expressivity spatial=1"))[0] > 1.15 * start[0]
    assert gestures.reach_and_speed(clips.run(wave, "expressivity temporal=1"))[1] > 1.1 * start[1]


def test_hands_stay_out_of_the_torso(wave):
    at = positions(clips.run(wave, "expressivity spatial=-2"), [0, *(arm.end for arm in wave.skeleton.roles.arms)])
    wrists = at[:, 1:] - at[:, :1]
    assert np.linalg.norm(wrists[..., :2], axis=2)[wrists[..., 2] < 0.5].min() > 0.14


def test_keep_length_keeps_the_frames(wave):
    result = clips.run(wave, "expressivity temporal=0.6 keep_length=true")
    assert len(result) == len(wave) != len(clips.run(wave, "expressivity temporal=0.6"))
    assert expressivity.report(result, wave)["temporal"] > 0.3


def test_no_arms_and_still_hands_are_refused(wave):
    armless = replace(wave, skeleton=replace(wave.skeleton, roles=replace(wave.skeleton.roles, arms=())))
    for motion, words in ((armless, "two arms"), (wave.take(np.zeros(30, int)), "hardly move")):
        with pytest.raises(MotionError, match=words):
            clips.run(motion, "expressivity spatial=1")
        assert expressivity.report(motion) is None


def test_a_saved_profile_clones_as_its_clip_does(wave, tmp_path, capsys):
    plain = str(clips.bvh(tmp_path / "plain.bvh", wave))
    model = str(clips.bvh(tmp_path / "model.bvh", clips.run(wave, "expressivity spatial=0.7", "retime speed=1.6")))
    assert cli.main(["inspect", model, "--json", "--neutral", plain, "--save-profile", "Lively"]) == 0
    assert json.loads(capsys.readouterr().out)["expressivity"]["spatial"] == pytest.approx(0.7, abs=0.1)
    for name, how in (("a", ["--preset", "lively"]), ("b", ["--step", f"clone_expressivity source={model}"])):
        assert cli.main(["apply", plain, "-o", str(tmp_path / f"{name}.bvh"), *how]) == 0
    a, b, wanted = (files.read(tmp_path / f"{name}.bvh").motion for name in ("a", "b", "model"))
    assert np.abs(positions(a) - positions(b)).max() < 1e-3
    assert gestures.progress(wave, wanted, a) == pytest.approx([1, 1], abs=0.2)
