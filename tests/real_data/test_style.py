import numpy as np
import pytest

from motion_style.core.analysis.speed import travel_speed
from motion_style.core.formats import files
from motion_style.core.recipes import runner
from motion_style.core.recipes.step import Step

from support import clips, forger, styles

STYLES = ["angry", "childlike", "depressed", "proud"]


@pytest.fixture
def skate(measure, tmp_path):
    def of(source):
        files.write(tmp_path / "clip.bvh", source)
        return measure.skate(measure.read(tmp_path / "clip.bvh").cut(6))

    return of


def transfer(data, style):
    return Step.of(
        "transfer_style",
        {"neutral": str(data / "xia/neutral_01_000.bvh"), "styled": str(data / f"xia/{style}_01_000.bvh")},
    )


def test_blends_match_the_authors_own(data, skate):
    for path, sources, weights in forger.blends(data):
        step = Step.of("blend", {"clips": list(map(str, sources[1:])), "weights": weights[1:]})
        his, ours = files.read(path), runner.run_on_file(files.read(sources[0]), [step])
        nearest = min(styles.joint_distance(files.read(source).motion, his.motion) for source in sources)
        assert styles.joint_distance(ours.motion, his.motion) < 0.5 * nearest, path.name
        assert ours.motion.duration == pytest.approx(his.motion.duration, rel=0.03), path.name
        assert (skate(ours) <= max(skate(his), 2), ours.notes) == (True, ()), path.name


@pytest.mark.parametrize("style", STYLES)
def test_transfer_reaches_the_real_style(data, skate, style):
    plain, real = files.read(data / "xia/neutral_01_001.bvh"), files.read(data / f"xia/{style}_01_000.bvh").motion
    made = runner.run_on_file(plain, [transfer(data, style)])
    assert styles.posture_distance(made.motion, real) < 0.5 * styles.posture_distance(plain.motion, real)
    assert skate(made) < 4


@pytest.mark.parametrize("target", ["bandai-namco/dataset-1_walk_normal_001.bvh", "rigs/threejs/Soldier.glb#Walk"])
def test_the_lean_carries_over_to_other_rigs(data, blender, target):
    from motion_style.bridge.io import references

    walk = references.load(str(data / target))
    for style in STYLES:
        step = transfer(data, style)
        others = {name: references.load(name) for name in step.references()}
        wanted = np.subtract(*(styles.lean(others[name]) for name in (*step.settings.styled, *step.settings.neutral)))
        assert styles.lean(runner.run_alone(step, walk, others).motion) - styles.lean(walk) == pytest.approx(
            wanted, rel=0.3, abs=2
        )


@pytest.mark.parametrize("action", ["13", "16", "18", "22"])
def test_a_sad_walk_makes_other_actions_more_like_the_sad_actors(data, action):
    plain, real = (files.read(data / f"xia/{style}_{action}_000.bvh") for style in ("neutral", "depressed"))
    made = runner.run_on_file(plain, [transfer(data, "depressed")])
    assert styles.share_of_the_way(plain.motion, made.motion, real.motion) > 0.08


def test_a_limp_whose_feet_never_pass_blends_with_a_walk(data):
    walk, limp = (
        files.read(data / f"{folder}/k_limp_angry_k_walk_angry_{shares}.bvh").motion
        for folder, shares in (("forger-2013", "000_100"), ("more-assets", "100_000"))
    )
    half = clips.edit(walk, "blend clips=limp weights=0.5", limp=limp).motion
    assert travel_speed(limp) + 0.1 < travel_speed(half) < travel_speed(walk) - 0.1
