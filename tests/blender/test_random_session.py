"""A seeded random walk of steps, replays, saves and an artist's own edits.

Whatever the order, no edit is lost, the same settings change nothing, a changed setting moves only what it is for,
and "Restored the original" is true.
"""

import os
import random

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.data.tracks import play, track_of

from support import artist, dope_sheet, scenes

FRAMES = [1, 8, 19, 30]
MOVES = 20
SAME = 1e-3  # metres
NOD = {"head_pitch": 10, "keep_feet": False, "keep_body": False, "part": "head"}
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
        self.head_index = self.bones.index("Head")
        self.first_pose = scenes.heads(rig, FRAMES, self.bones)
        self.first_skin = artist.skin_at(rig, 19)
        self.reweighted = set()
        self.steps = []
        self.props = []
        self.moved_props = set()
        self.checks = []  # for each edit, whether it is still there
        self.copies = 0  # that Restore has kept of edited actions
        self.keys_edited = False  # since the last Restore

    @property
    def rig(self):
        return bpy.data.objects["Sample"]

    @property
    def head(self):
        return self.bones[self.head_index]

    def fresh_name(self):
        return f"Mine {len(self.log)}"

    def indices(self):
        """Of the steps that were added, among the hand edits."""
        return [index for index, step in enumerate(api.steps(self.rig)["steps"]) if step["effect"] != "hand_edits"]

    def add_step(self):
        if not self.steps:
            api.apply("posture", self.rig, **NOD)
            self.steps.append("posture")
        effect, settings, _ = self.random.choice(STEPS)
        notes = api.apply(effect, self.rig, **settings).notes
        if not any("Nothing changed" in note for note in notes):
            self.steps.append(effect)

    def change_step(self):
        if len(self.steps) > 1:
            place = self.random.randrange(1, len(self.steps))
            other = next(other for effect, _, other in STEPS if effect == self.steps[place])
            api.adjust(
                self.indices()[place], self.rig, **self.random.choice([other, {"muted": True}, {"muted": False}])
            )

    def remove_step(self):
        if len(self.steps) > 1:
            place = self.random.randrange(1, len(self.steps))
            api.remove_step(self.indices()[place], self.rig)
            del self.steps[place]

    def shown(self):
        """All but the head, which the first step turns."""
        names = [name for name in self.bones if name != self.head]
        props = [artist.keys_of(bpy.data.objects[name]) for name in self.props]
        return dope_sheet.on_screen(self.rig, names, margin=3, every=2), props, self.rig.scale[:]

    def check_both_rules(self):
        if not self.steps:
            return
        (poses, props, scale), keys = self.shown(), artist.keys_of(self.rig)
        pitch = api.steps(self.rig)["steps"][0]["head_pitch"]
        api.adjust(0, self.rig, head_pitch=pitch)
        assert artist.keys_of(self.rig) == keys, self.log
        api.adjust(0, self.rig, head_pitch=pitch + 1)
        new_poses, new_props, new_scale = self.shown()
        assert artist.keys_of(self.rig) != keys, self.log
        assert dope_sheet.apart(poses, new_poses) < SAME and new_scale == pytest.approx(scale), self.log
        assert all(np.allclose(old, new, atol=0.01) for old, new in zip(props, new_props, strict=True)), self.log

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
        if not self.steps:
            return
        factor, is_keyed = self.rig.scale.x, scenes.track(self.rig).find_curve("scale")
        artist.apply_scale(self.rig, with_skin=self.random.random() < 0.5)
        if self.random.random() < 0.5 and abs(factor - 1) > 0.01 and not is_keyed:
            dope_sheet.fit_location_keys(self.rig, factor)
            self.keys_edited = True
            self.check_both_rules()
        else:
            api.refresh(self.rig)  # which fits the keys to the bones' new unit, as Blender does not

    def tilt_for_a_while(self):
        self.rig.rotation_euler.x += 0.2
        self.check_both_rules()
        self.rig.rotation_euler.x -= 0.2

    def scale_by_hand(self):
        origin = np.array(self.rig.location)
        self.rig.scale *= 1.2
        self.first_pose, self.first_skin = (origin + 1.2 * (own - origin) for own in (self.first_pose, self.first_skin))

    def change_rate(self):
        bpy.context.scene.render.fps = self.random.choice([24, 25, 30, 60])

    def edit_keys(self):
        bone, (first, last) = self.bones[1], dope_sheet.ends(self.rig)
        edits = {
            "fix": lambda rig: dope_sheet.turn(rig, bone, [round((first + last) / 2)]),
            "late key": lambda rig: dope_sheet.turn(rig, bone, [round(last) + 5]),
            "hold": lambda rig: dope_sheet.hold_after(rig, 6),
            "slide": lambda rig: dope_sheet.slide(rig, 17),
            "stretch": dope_sheet.stretch,
            "snap": dope_sheet.stretch_and_snap,
            "cycles": dope_sheet.cycles,
            "offset": lambda rig: dope_sheet.offset(rig, bone),
            "stepped part": lambda rig: dope_sheet.step_a_part(rig, 5, 6),
        }
        self.log.append(name := self.random.choice(sorted(edits)))
        edits[name](self.rig)
        if name in ("slide", "stretch", "snap"):  # the props are selected too, and the shape key is left behind
            new_first, new_last = dope_sheet.ends(self.rig)
            for prop in self.props:
                curves = scenes.track(bpy.data.objects[prop]).curves
                dope_sheet.move_keys(
                    curves, lambda old: new_first + (old - first) * (new_last - new_first) / (last - first)
                )
            self.moved_props.update(self.props)
        self.keys_edited = True

    def add_prop(self):
        name = artist.add_prop(self.rig, name=self.fresh_name()).name
        self.props.append(name)
        self.checks.append(lambda: artist.keys_of(bpy.data.objects[name])[0][-1][1] == 2)  # Trim may cut the first

    def restore(self):
        if not self.steps:
            return
        strip = artist.push_down(self.rig) if self.random.random() < 0.5 else None
        notes = api.restore(self.rig).notes
        assert notes[0] == "Restored the original." or "was keyed after the steps" in notes[1]
        self.copies += self.keys_edited
        self.keys_edited = False
        self.steps = []
        assert np.abs(scenes.heads(self.rig, FRAMES, self.bones) - self.first_pose).max() < 1e-4
        apart = np.abs(artist.skin_at(self.rig, 19) - self.first_skin)
        assert np.delete(apart, list(self.reweighted), axis=0).max() < 1e-4
        for name in set(self.props) - self.moved_props:
            assert artist.keys_of(bpy.data.objects[name])[0] == [(5, 0.5), (20, 2)]
        if strip:
            play(self.rig, track_of(strip))
            self.rig.animation_data.nla_tracks.remove(self.rig.animation_data.nla_tracks[0])

    def move(self):
        ours = [self.add_step] * 4 + [self.change_step] * 3 + [self.remove_step, self.fail, self.save, self.restore]
        theirs = [self.rename_bone, self.swap_sides, self.add_bone, self.rename_shape_key, self.paint]
        theirs += [self.move_weights, self.apply_scale, self.add_prop, self.change_rate]
        # What is done with no step applied is part of the original.
        on_a_result = [*[self.edit_keys] * 6, self.scale_by_hand, self.tilt_for_a_while, *[self.check_both_rules] * 4]
        move = self.random.choice(ours + theirs + (on_a_result if self.steps else []))
        self.log.append(move.__name__)
        move()
        assert all(check() for check in self.checks), self.log
        assert [api.steps(self.rig)["steps"][index]["effect"] for index in self.indices()] == self.steps, self.log


@pytest.mark.parametrize("seed", range(int(os.environ.get("MOTION_STYLE_SEEDS", 8))))
def test_nothing_is_lost_and_restore_gives_the_original(seed, tmp_path):
    session = Session(seed, tmp_path)
    session.add_step()
    for _ in range(MOVES):
        session.move()
    session.add_step()
    session.check_both_rules()
    session.restore()
    assert all(check() for check in session.checks)
    assert len([action for action in bpy.data.actions if "(edited)" in action.name]) == session.copies
    assert not [action for action in bpy.data.actions if action.name.startswith(".")]
