"""A seeded random walk of steps, replays, saves and an artist's own edits.

Whatever the order, no edit is lost, and "Restored the original" is true.
"""

import random

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.data.tracks import play, track_of, tracks_in

from support import artist, scenes

FRAMES = [1, 8, 19, 30]
MOVES = 16
STEPS = [
    ("child", {"age": 6, "manner": 0}, {"age": 10}),
    ("scale", {"height": 1.4}, {"height": 2.1}),
    ("retime", {"speed": 0.8}, {"speed": 1.1}),
    ("trim", {"start": 0.1}, {"start": 0.2}),
    ("posture", {"lean": 10, "keep_feet": False}, {"lean": 0}),
    ("denoise", {"cutoff": 3, "part": "arms"}, {"tolerance": 1}),
    ("mark_contacts", {}, {"state": "lifted"}),
]


class Session:
    def __init__(self, seed, folder):
        self.random, self.folder, self.log = random.Random(seed), folder, []
        rig = artist.short_sample(frames=30)
        artist.add_shape_key(rig)
        if seed % 4 == 3:
            artist.add_bone(rig, "Holster", "Hips")
            rig.pose.bones["Holster"].constraints.new("LIMIT_ROTATION")
        self.bones = rig.pose.bones.keys()  # their present names, in the first order
        self.first_pose = scenes.heads(rig, FRAMES, self.bones)
        self.first_skin = artist.skin_at(rig, 19)
        self.reweighted = set()
        self.steps = []
        self.props = []
        self.checks = []  # for each edit, whether it is still there

    @property
    def rig(self):
        return bpy.data.objects["Sample"]

    def fresh_name(self):
        return f"Mine {len(self.log)}"

    def add_step(self):
        effect, settings, _ = self.random.choice(STEPS)
        notes = api.apply(effect, self.rig, **settings).notes
        if not any("Nothing changed" in note for note in notes):
            self.steps.append(effect)

    def change_step(self):
        if self.steps:
            index = self.random.randrange(len(self.steps))
            other = next(other for effect, _, other in STEPS if effect == self.steps[index])
            change = self.random.choice([other, {"muted": True}, {"muted": False}])
            api.adjust(index, self.rig, discard_edits=True, **change)

    def remove_step(self):
        if self.steps:
            index = self.random.randrange(len(self.steps))
            api.remove_step(index, self.rig, discard_edits=True)
            del self.steps[index]

    def fail(self):
        before = scenes.snapshot(self.rig)
        with pytest.raises(api.MotionError, match="leave nothing"):
            api.apply_recipe({"version": 1, "steps": [{"effect": "scale"}, {"effect": "trim", "start": 99}]}, self.rig)
        assert scenes.snapshot(self.rig) == before

    def save(self):
        artist.save_and_reopen(self.folder / "session.blend")

    def rename_bone(self):
        index = self.random.choice([i for i, name in enumerate(self.bones) if not name.endswith((".L", ".R"))])
        artist.rename(self.rig, self.bones[index], name := self.fresh_name())
        self.bones[index] = name

    def swap_sides(self):
        for left in [name for name in self.bones if name.endswith(".L")]:
            right = left[:-1] + "R"
            artist.swap_names(self.rig, left, right)
            a, b = self.bones.index(left), self.bones.index(right)
            self.bones[a], self.bones[b] = right, left

    def add_bone(self):
        artist.add_bone(self.rig, name := self.fresh_name(), self.random.choice(self.bones))
        self.checks.append(lambda: name in self.rig.data.bones)

    def rename_shape_key(self):
        artist.skin_of(self.rig).data.shape_keys.key_blocks[1].name = self.fresh_name()

    def paint(self):
        artist.paint(self.rig, name := self.fresh_name())
        self.checks.append(lambda: artist.is_painted(self.rig, name))

    def move_weights(self):
        groups = artist.skin_of(self.rig).vertex_groups
        vertex = self.random.choice(sorted(set(range(len(self.first_skin))) - self.reweighted))
        source = groups[artist.skin_of(self.rig).data.vertices[vertex].groups[0].group].name
        artist.move_weights(self.rig, [vertex], source, self.bones[0])
        self.reweighted.add(vertex)
        self.checks.append(lambda: vertex in artist.weighted_to(self.rig, self.bones[0]))

    def apply_scale(self):
        artist.apply_scale(self.rig, with_skin=self.random.random() < 0.5)

    def edit_key(self):
        value = np.float32(0.1 + self.random.random() / 10)
        curve = scenes.curve(self.rig, self.rig.pose.bones[self.bones[1]].path_from_id("rotation_quaternion"), 2)
        curve.keyframe_points[-1].co.y = value
        self.checks.append(lambda: self.has_key(value))

    def has_key(self, value):
        shown = [action for action in bpy.data.actions if action.users and not action.name.startswith(".")]
        curves = [curve for action in shown for track in tracks_in(action) for curve in track.curves]
        return any(curve.keyframe_points[-1].co.y == value for curve in curves if curve.keyframe_points)

    def add_prop(self):
        name = artist.add_prop(self.rig, name=self.fresh_name()).name
        self.props.append(name)
        self.checks.append(lambda: artist.keys_of(bpy.data.objects[name])[0][-1][1] == 2)  # Trim may cut the first

    def restore(self):
        if not self.steps:
            return
        strip = artist.push_down(self.rig) if self.random.random() < 0.5 else None
        assert api.restore(self.rig).notes[0] == "Restored the original."
        self.steps = []
        assert np.abs(scenes.heads(self.rig, FRAMES, self.bones) - self.first_pose).max() < 1e-4
        apart = np.abs(artist.skin_at(self.rig, 19) - self.first_skin)
        assert np.delete(apart, list(self.reweighted), axis=0).max() < 1e-4
        for name in self.props:
            assert artist.keys_of(bpy.data.objects[name])[0] == [(5, 0.5), (20, 2)]
        if strip:
            play(self.rig, track_of(strip))
            self.rig.animation_data.nla_tracks.remove(self.rig.animation_data.nla_tracks[0])

    def move(self):
        ours = [self.add_step] * 4 + [self.change_step] * 3 + [self.remove_step, self.fail, self.save, self.restore]
        theirs = [self.rename_bone, self.swap_sides, self.add_bone, self.rename_shape_key, self.paint]
        theirs += [self.move_weights, self.apply_scale, self.add_prop]
        # A key that is set with no step applied is part of the original. A later step may rightly change one.
        move = self.random.choice(ours + theirs + [self.edit_key] * bool(self.steps))
        self.log.append(move.__name__)
        move()
        if move == self.edit_key:
            self.random.choice([self.change_step, self.remove_step, self.restore])()
        assert all(check() for check in self.checks), self.log
        assert [step["effect"] for step in api.steps(self.rig)["steps"]] == self.steps, self.log


@pytest.mark.parametrize("seed", range(8))
def test_nothing_is_lost_and_restore_gives_the_original(seed, tmp_path):
    session = Session(seed, tmp_path)
    for _ in range(MOVES):
        session.move()
    session.add_step()
    session.restore()
    assert all(check() for check in session.checks)
    assert len([action for action in bpy.data.actions if "(edited)" in action.name]) == session.log.count("edit_key")
    assert not [action for action in bpy.data.actions if action.name.startswith(".")]
