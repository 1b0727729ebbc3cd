import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.preview import rendering

from support import clips, scenes
from support.scenes import ops


def pixels(path):
    image = bpy.data.images.load(str(path))
    return np.array(image.pixels).reshape(image.size[1], image.size[0], 4)[..., :3]


def figure_points(rig):
    graph = bpy.context.evaluated_depsgraph_get()
    return np.array([o.matrix_world @ v.co for o in rig.children for v in o.evaluated_get(graph).data.vertices])


@pytest.mark.parametrize("build", ["centimetres, turned", "rolled bones", "no deform"])
def test_the_manikin_is_the_same_on_any_build(build):
    clean, rig = scenes.rig_for(scenes.short_walk()), scenes.rig_for(scenes.short_walk())
    if build == "no deform":
        rig.data.bones["Shin.L"].use_deform = False
    else:
        scenes.rekey(rig, scenes.BUILDS[build])
    for each in (clean, rig):
        api.preview("manikin", each)
    scenes.go_to(20)
    assert np.allclose(np.sort(figure_points(rig), axis=0), np.sort(figure_points(clean), axis=0), atol=1e-3)
    assert np.ptp(figure_points(rig)[:, 2]) == pytest.approx(1.73, abs=0.04)


def test_previews_and_compare_leave_nothing_behind():
    rig = scenes.sample()
    adult = scenes.throughout(rig)
    ops.scale()
    before = scenes.snapshot(rig), len(bpy.data.meshes), len(bpy.data.collections)
    ops.preview(look="POINTS")
    original = api.compare()
    shift = scenes.throughout(original) - adult
    assert np.ptp(shift, axis=(0, 1)).max() < 1e-5 < 1 < np.linalg.norm(shift[0, 0])
    assert bpy.data.objects["Sample Manikin"].hide_render
    ops.preview(look="MANIKIN")
    ops.compare(show=False)
    ops.preview(look="NONE")
    assert (scenes.snapshot(rig), len(bpy.data.meshes), len(bpy.data.collections)) == before
    assert not bpy.data.objects["Sample Manikin"].hide_render


@pytest.mark.parametrize("workbench", [True, False])
def test_points_are_pure_white_on_plain_black(tmp_path, monkeypatch, workbench):
    if not workbench:
        monkeypatch.setattr(rendering, "_workbench_works", lambda: False)
    rig = scenes.sample("wave")
    before = scenes.snapshot(rig), len(bpy.data.scenes)
    ops.render(filepath=str(tmp_path / "a.png"), look="POINTS", size=(240, 320))
    assert (scenes.snapshot(rig), len(bpy.data.scenes)) == before
    image = pixels(tmp_path / "a.png")
    assert (image == 0).all(axis=2).mean() > 0.97
    assert (image == 1).all(axis=2).sum() > 13 * 10
    assert np.ptp(image, axis=2).max() < 0.01


def test_a_travelling_figure_stays_in_frame(tmp_path):
    scenes.rig_for(clips.run(clips.clip(), "retime duration=0.2"))
    api.render(tmp_path / "walk_##.png", size=(160, 120))
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"walk_0{frame}.png" for frame in range(1, 8)]
    for path in tmp_path.iterdir():
        image = pixels(path)
        wood = image[..., 0] > image[..., 2] + 0.1
        assert wood.sum() == wood[2:-2, 2:-2].sum() > 100


def test_video(tmp_path):
    scenes.rig_for(clips.clip().take(slice(0, 10)))
    api.render(tmp_path / "a.mp4", size=(161, 121))
    video = bpy.data.movieclips.load(str(tmp_path / "a.mp4"))
    assert (video.frame_duration, video.fps, *video.size) == (10, 30, 162, 122)
