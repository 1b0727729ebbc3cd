import pytest

from motion_style.core.formats import files

from support import children, clips


@pytest.mark.parametrize("name", children.WALKS)
@pytest.mark.parametrize("age", [5, 7, 9])
def test_cadence_and_stride_are_those_of_the_age(data, measure, tmp_path, name, age):
    adult = files.read(data / name).motion
    child = clips.run(adult, f"child age={age}")
    for value, (low, high) in zip(children.cadence_and_stride(child), children.norms(data, age), strict=True):
        assert low <= value <= high
    was, now = (measure.skate(measure.read(clips.bvh(tmp_path / "a.bvh", m)).cut(6)) for m in (adult, child))
    assert now <= max(was, 2)


@pytest.mark.parametrize("name", [*children.WALKS, *children.RUNS, "xia/neutral_01_000.bvh"])
def test_a_child_on_its_way_is_no_lower_than_a_small_adult(data, name):
    adult, child = (clips.run(files.read(data / name).motion, step) for step in ("child manner=0", "child"))
    assert children.hips_height(child) > children.hips_height(adult) - 0.005
    _, most = children.standing_knee_norm(data)
    assert children.standing_knee(child) < max(most, children.standing_knee(adult) + 1)


@pytest.mark.parametrize(("before", "action"), [("Running", "Dance"), ("Walking", "Wave"), ("Walking", "Death")])
def test_a_robot_with_loose_feet_and_a_flying_head_is_measured_alike(data, blender, before, action):
    from motion_style import api
    from motion_style.bridge.data import tracks
    from motion_style.bridge.rig import characters

    from support import scenes

    rig, found = api.import_motion(data / "rigs/threejs/RobotExpressive.glb").rig, []
    for name in (before, action):
        tracks.play(rig, characters.clip_named(rig, name))
        scenes.go_to(7)
        found.append(api.inspect())
    assert (
        found[1]["height"] == pytest.approx(found[0]["height"], rel=0.03)
        and abs(found[1]["floor"]) < 0.05 * found[1]["height"]
    )
