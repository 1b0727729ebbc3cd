"""A styled move set in a real game engine."""

import numpy as np
import pytest

from support import acts, godot, move_set
from support.stored import read_json
from support.terminal import apply

BONES = ["Hips", "Head", "Hand.L", "Hand.R", "Foot.L", "Foot.R"]


def test_godot_plays_a_styled_set_through_its_transitions_and_reads_its_root_motion(tmp_path):
    source = move_set.glb(tmp_path / "hero.glb", move_set.motions() | {"Walk": acts.walk(1)})
    steps = "--preset", "Cartoon", "--step", "set_speed speed=1.1", "--step", "root_motion add_root=true"
    result = apply(source, tmp_path / "styled.glb", *steps, "--events")
    *standing, walk = godot.state_machine(result, ["Idle", "Attack", "Bow", "Bow_Down", "Bow_Hold", "Walk"], BONES)
    assert max(godot.jumps(standing)) < 0.01
    assert np.ptp(standing[1][0], axis=0).max() > 0.5  # the attack was played
    listed = next(own for own in read_json(result.with_suffix(".events.json"))["clips"] if own["name"] == "Walk")
    assert walk[1] == pytest.approx(listed["travel"], abs=0.02)
    assert np.linalg.norm(walk[1]) / listed["duration"] == pytest.approx(1.1, rel=0.02)
    assert np.ptp(walk[0][:, 0], axis=0).max() < 0.1  # the hips stay over the root
