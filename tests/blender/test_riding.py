"""A character that something else carries."""

import numpy as np
import pytest

from motion_style import api

from support import acts, pinning, scenes


def on_a_boat(motion):
    rig = pinning.character(motion=motion)
    rig.parent = boat = pinning.empty("Boat", (0, 0, 0))
    boat.keyframe_insert("location", frame=1)
    boat.location = 1, 0, 0.1
    boat.keyframe_insert("location", frame=30)
    return rig


def on_deck(rig, bone):
    return pinning.seen_from(rig, bone, pinning.frames_of(rig), rig.parent)


@pytest.mark.parametrize("preset", ["Sad", "Proud", "Old"])
def test_standing_feet_stay_on_the_deck(preset):
    rig = on_a_boat(acts.sample("wave").take(slice(0, 46)))
    head = on_deck(rig, "Head")[0]
    api.apply_preset(preset, rig)
    assert np.ptp(on_deck(rig, "Foot.L"), axis=0).max() < 0.005
    assert np.linalg.norm(on_deck(rig, "Head")[0] - head) > 0.01


def test_a_walk_on_the_deck_keeps_its_footsteps():
    rig = on_a_boat(acts.one_off_walk())
    steps = on_deck(rig, "Foot.L")
    api.apply("posture", rig, slouch=15)
    assert np.abs(on_deck(rig, "Foot.L") - steps).max() < 0.02


def test_travel_on_the_rigs_object_is_no_ride():
    rig = scenes.rig_for(acts.with_travel(acts.one_off_walk(), 1.2))
    scenes.travel_on_object(rig)
    assert "treadmill" not in " ".join(api.apply("lock_feet", rig).notes)
    assert api.inspect(rig)["quality"]["metrics"]["foot_skate"]["value"] < 2
