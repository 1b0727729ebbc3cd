import numpy as np
import pytest

from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import files

from support import clips, gestures


def test_the_crouch_is_deeper_and_does_not_skate(data, measure, tmp_path):
    before = files.read(data / "cmu/asf-amc/02_04.amc").motion
    after = clips.run(before, "emphasize")
    assert positions(after, [0])[..., 2].min() < positions(before, [0])[..., 2].min() - 0.03
    was, now = (measure.skate(measure.read(clips.bvh(tmp_path / "a.bvh", motion))) for motion in (before, after))
    assert now < was + 1


@pytest.mark.parametrize("gesture", ["guide", "bye"])
@pytest.mark.parametrize("style", gestures.STYLES)
def test_cloning_goes_most_of_the_way(data, gesture, style):
    normal, model = (data / f"bandai-namco/dataset-1_{gesture}_{name}_001.bvh" for name in ("normal", style))
    start = files.read(normal).motion
    shares = gestures.progress(start, files.read(model).motion, clips.run(start, f"clone_expressivity source={model}"))
    assert (np.isnan(shares) | (np.abs(shares - 1) <= 0.3)).all()


def test_a_fox_is_emphasized_but_has_no_expressivity(data, blender):
    from motion_style import api

    from support import scenes

    rig = api.import_motion(data / "rigs/khronos/Fox.glb").rig
    before = scenes.throughout(rig)
    api.apply("emphasize")
    assert 1e-3 < np.abs(scenes.throughout(rig) - before).max() / np.ptp(before) < 0.2
    with pytest.raises(api.MotionError, match="humanoid"):
        api.apply("expressivity", spatial=1)


@pytest.mark.parametrize("name", gestures.TEN[1:])
def test_strokes_go_up_and_down_as_asked(data, name):
    plain = files.read(next(data.glob(name))).motion.performance()
    more = clips.run(plain, "expressivity repetition=1")
    fewer = clips.run(more, "expressivity repetition=-1")
    assert gestures.strokes(plain) < gestures.strokes(more) > gestures.strokes(fewer)
