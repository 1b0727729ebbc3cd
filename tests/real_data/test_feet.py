from dataclasses import replace

import pytest

from motion_style.core.formats import files
from motion_style.core.recipes import runner
from motion_style.core.recipes.step import Step

from support import clips

WALKS_AND_JUMPS = [
    "cmu/bvh/0[12]_*",
    "cmu/bvh/jumping_jacks.bvh",
    "cmu/bvh-iclone/00[27]_[01][24].bvh",
    "xia/*_01_*",
    "xia/*_16_*",
    "bandai-namco/*_walk_*",
    "forger-2013/*walk*_100*",
]


@pytest.mark.parametrize(("pattern", "travel"), [*((pattern, 1) for pattern in WALKS_AND_JUMPS), ("xia/*_01_*", 1.15)])
def test_lock_feet_removes_skate_without_a_jolt(data, measure, tmp_path, pattern, travel):
    paths = sorted(data.glob(pattern))
    assert paths
    for path in paths:
        source = files.read(path)
        source = replace(source, motion=clips.with_hips(source.motion, lambda hips: hips * [travel, travel, 1]))
        files.write(tmp_path / "in.bvh", source)
        files.write(tmp_path / "out.bvh", runner.run_on_file(source, [Step.parse("lock_feet")]))
        before, after = (measure.read(tmp_path / name).cut(6) for name in ("in.bvh", "out.bvh"))
        assert measure.skate(after) <= max(2, 0.3 * measure.skate(before)), path.name
        assert measure.jolt(after) <= 1.25 * measure.jolt(before), path.name


def test_a_deeply_folded_knee_does_not_spring_open_as_its_foot_lifts(data, measure, tmp_path):
    source = files.read(data / "actions/HDM_bd_lieDownFloor_001_120.amc")
    files.write(tmp_path / "in.bvh", source)
    files.write(tmp_path / "out.bvh", runner.run_on_file(source, [Step.parse("emphasize")]))
    before, after = (measure.jolt(measure.read(tmp_path / name)) for name in ("in.bvh", "out.bvh"))
    assert after < 2.5 * before
