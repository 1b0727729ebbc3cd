"""Make the files that pin a release: what its users have saved, and what it measured in them.

Usage: release_fixtures.py RELEASE_CHECKOUT FOLDER

Run it with the oldest supported bpy, so that every Blender opens the files. The checkout's folder must be called
motion_style. Everything is made from the sample character. A release's fixtures are made once and never again.
"""

import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

release, folder = (Path(argument).resolve() for argument in sys.argv[1:])
temporary = tempfile.TemporaryDirectory()
scratch = Path(temporary.name)
os.environ["BLENDER_USER_RESOURCES"] = str(scratch)
os.environ["MOTION_STYLE_PRESETS"] = str(scratch / "presets")
sys.path[:0] = [str(release.parent), str(Path(__file__).resolve().parents[1] / "tests")]

import bpy  # noqa: E402, I001
import bmesh  # noqa: E402  (it exists only once bpy is loaded)
import zstandard  # noqa: E402  (it comes with bpy)

import motion_style  # noqa: E402
from motion_style import api  # noqa: E402

from support import public_names  # noqa: E402
from support.public_names import printed, read_csv  # noqa: E402
from support.release import curves_of, data_blocks, measure, play, skin_of  # noqa: E402

RECIPE = {
    "version": 1,
    "description": "Half the size, and a quarter faster than that",
    "steps": [
        {"effect": "scale", "factor": 0.5},
        {"effect": "posture", "lean": 20, "muted": True},
        {"effect": "retime", "speed": 1.25},
    ],
}

STUDY = """\
# Uses every key that a study file has.
version = 1
seed = 7
folder = "clips"
lists = 2
actors_per_list = 1
clips = "{actor}_{action}.bvh"
actors = ["ann", "bob"]

[actions]
Walk = "walk"

[display]
size = [320, 240]
fps = 5
dots = 13
dot_size = 0.02
height = 0.5
azimuth = 90
in_place = true
inverted = false
reversed = false
scrambled = false
phase_scrambled = false
mask = 0

[[conditions]]
name = "adult"
answer = "adult"

[[conditions]]
name = "scaled"
answer = "child"
steps = ["scale height=1.22"]
dots = 15

[[conditions]]
name = "control"
inverted = true
reversed = true
scrambled = true
phase_scrambled = true
mask = 2
lifetime = 0.4

[[conditions]]
name = "styled"
clips = "{actor}_walk.bvh"
actors = ["ann"]
preset = "Proud"
recipe = "../recipe.json"
dots = 20
"""


def write_json(path, data):
    """Indented, but with each innermost list or table on one line."""
    text = json.dumps(data, indent=1)
    text = re.sub(r"\[[^\[\]{}]*\]|\{[^\[\]{}]*\}", lambda found: re.sub(r"\n *", " ", found[0]), text)
    path.write_text(text + "\n")


def new_scene():
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 30
    # The other workspaces only take room.
    spare = [workspace for workspace in bpy.data.workspaces if workspace != bpy.context.workspace]
    bpy.data.batch_remove([*spare, *(screen for workspace in spare for screen in workspace.screens)])


def remove_keys_after(action, last_frame):
    for curve in curves_of(action):
        while curve.keyframe_points[-1].co.x > last_frame:
            curve.keyframe_points.remove(curve.keyframe_points[-1], fast=True)
        curve.update()


def thin_out(mesh):
    """Keep one face in forty, since meshes would be most of a file."""
    editable = bmesh.new()
    editable.from_mesh(mesh)
    bmesh.ops.delete(editable, geom=[face for face in editable.faces if face.index % 40], context="FACES")
    editable.to_mesh(mesh)
    editable.free()


def character(name, skinned=True, **last_frames):
    """The sample character with only the named actions, cut short. It plays the first."""
    earlier = set(bpy.data.actions)
    rig = api.add_sample(next(iter(last_frames)).lower())
    rig.name = name
    for action in set(bpy.data.actions) - earlier:
        if last_frame := last_frames.get(action.name.partition(".")[0]):
            remove_keys_after(action, last_frame)
        else:
            bpy.data.actions.remove(action)
    (skin,) = rig.children
    if skinned:
        skin.name = "Skin"
        thin_out(skin.data)
    else:
        bpy.data.batch_remove([skin, skin.data])
    return rig


def bend(rig, bone, amount):
    path = f'pose.bones["{bone}"].rotation_quaternion'
    curve = rig.animation_data.action.fcurves.find(path, index=1)
    for key in curve.keyframe_points:
        key.co.y += amount
    curve.update()


def unkey(rig, bone):
    """Leave the bone posed, without keys."""
    action = rig.animation_data.action
    for curve in curves_of(action):
        if curve.data_path.startswith(f'pose.bones["{bone}"]'):
            action.fcurves.remove(curve)
    rig.pose.bones[bone].rotation_quaternion = (0.995, 0, 0.1, 0)


def add_companions(rig):
    """A shape key, a prop, a marker and an NLA strip, which must all keep time with the action."""
    skin = skin_of(rig)
    skin.shape_key_add(name="Basis")
    breath = skin.shape_key_add(name="Breath")
    for point in breath.data:
        point.co.y *= 1.2
    prop = bpy.data.objects.new("Prop", None)
    bpy.context.scene.collection.objects.link(prop)
    prop.parent = rig
    for frame, value in ((1, 0), (13, 1), (25, 0.5)):
        breath.value = value
        breath.keyframe_insert("value", frame=frame)
        prop.location = (0.4, -value, 1)
        prop.keyframe_insert("location", frame=frame)
    action = rig.animation_data.action
    action.pose_markers.new("Step").frame = 21
    track = rig.animation_data.nla_tracks.new()
    track.strips.new("Walk", 1, action)
    track.mute = True


def activate(rig):
    bpy.context.view_layer.objects.active = rig
    bpy.context.view_layer.update()


def state(rig):
    found = api.inspect(rig)
    return {
        "measured": measure(rig),
        "channels": len(curves_of(rig.animation_data.action)),
        "steps": api.steps(rig)["steps"],
        "inspect": {key: found[key] for key in ("height", "floor", "rate", "duration", "roles")},
    }


def save(name):
    """Save the scene, compressed and without the paths that Blender leaves in a file."""
    bpy.ops.wm.save_as_mainfile(filepath=str(scratch / name), compress=False)
    content = (scratch / name).read_bytes()
    # The last comes from Blender's own startup file.
    for place in (scratch, Path.home(), release, tempfile.gettempdir(), "//../../../../Desktop"):
        path = re.escape(os.fsencode(place)) + rb"(/[ -~]*)?(?=\0)"
        content = re.sub(path, lambda found: bytes(len(found[0])), content)
    (folder / name).write_bytes(zstandard.compress(content, level=19))


def child_file():
    """Nearly all that the add-on stores, on one character."""
    new_scene()
    rig = character("Hero", Walk=40, Wave=30)
    model = character("Model", skinned=False, Walk=40)
    model.animation_data.action.name = "Bent"
    bend(model, "Spine", 0.15)
    activate(rig)
    walk, wave = bpy.data.actions["Walk"], bpy.data.actions["Wave"]
    for action in (wave, walk):
        play(rig, action)
        unkey(rig, "Head")
    add_companions(rig)
    api.correct_rig(rig, roles={"chest": "Spine"}, height=1.8, floor=-0.01)
    listed = bpy.context.scene.motion_style_references
    bpy.ops.motion_style.reference_from_scene(choice="2")  # after the hero's two actions
    assert listed.clips[0].rig == model
    listed.clips[0].weight, listed.clips[0].neutral = 0.3, True

    found = {"before": state(rig), "data before": data_blocks(), "mesh": skin_of(rig).data.name}
    found["armature"] = rig.data.name
    head = rig.pose.bones["Head"].rotation_quaternion[:]

    def on_wave(work):
        play(rig, wave)
        rig.pose.bones["Head"].rotation_quaternion = head  # the walk's steps key it
        outcome = work()
        play(rig, walk)
        return outcome

    found["wave before"] = on_wave(lambda: measure(rig))
    api.apply("mark_contacts", rig)
    api.apply("mark_contacts", rig, state="lifted", foot="left", start=0.2, end=0.4)
    api.apply("posture", rig, head_pitch=15)
    api.apply("blend", rig, clips=["Model"], weights=[0.4])
    api.apply("emphasize", rig, strength=2)
    api.apply("child", rig, age=6)
    api.apply("retime", rig, speed=0.6)
    api.change_step(4, rig, muted=True)
    on_wave(lambda: api.apply("child", rig, age=6))
    found["wave after"] = on_wave(lambda: state(rig))
    api.preview("points", rig)
    found["compared"] = measure(api.compare(True, rig))
    api.trails(True, rig)
    api.forces(True, rig)
    for preview in bpy.data.collections["Motion Style Previews"].objects:
        if preview.type == "MESH" and not preview.name.startswith("Skin"):
            thin_out(preview.data)
    activate(rig)
    found["after"] = state(rig)
    save("child.blend")
    return found


def scaled_files():
    """Only steps whose result is exact, and then the same with a key moved by hand."""
    new_scene()
    rig = character("Hero", Walk=25)
    for bone in ("Hand.L", "Hand.R", "Toe.L", "Toe.R", "Neck", "Head"):  # to keep three files small
        unkey(rig, bone)
    add_companions(rig)
    rig.location = (1, 2, 0)
    activate(rig)
    api.correct_rig(rig, rate=60)
    before = {"before": state(rig), "data before": data_blocks()}
    api.apply("scale", rig, height=1.22)
    api.apply("retime", rig, speed=0.5)
    scaled = before | {"after": state(rig)}
    save("scaled.blend")
    bend(rig, "UpperArm.L", 0.2)
    edited = before | {"after": state(rig)}
    save("edited.blend")
    api.apply("retime", rig, speed=1.5)
    edited_between = before | {"after": state(rig)}
    save("edited_between.blend")
    return {"scaled.blend": scaled, "edited.blend": edited, "edited_between.blend": edited_between}


def override_file():
    new_scene()
    character("Hero", skinned=False, Walk=20)
    save("library.blend")
    new_scene()
    with bpy.data.libraries.load(str(scratch / "library.blend"), link=True) as (_, linked):
        linked.objects = ["Hero"]
    bpy.context.scene.collection.objects.link(linked.objects[0])
    rig = linked.objects[0].override_create(remap_local_usages=True)
    activate(rig)
    bpy.ops.motion_style.make_local()
    found = {"before": state(rig), "data before": data_blocks()}
    api.apply("scale", rig, height=1.22)
    api.apply("retime", rig, speed=0.5)
    bpy.ops.wm.save_as_mainfile(filepath=str(scratch / "override.blend"))
    bpy.ops.file.make_paths_relative()
    save("override.blend")
    return found | {"after": state(rig)}


def export_clip(path, action, last_frame, lean=0):
    new_scene()
    rig = character("Hero", skinned=False, **{action: last_frame})
    bend(rig, "Spine", lean)
    api.export_motion(path, rig)


def clips_and_presets():
    export_clip(folder / "walk.bvh", "Walk", 66)
    export_clip(folder / "wave.bvh", "Wave", 75)
    export_clip(scratch / "bent.bvh", "Walk", 66, lean=0.15)
    write_json(folder / "recipe.json", RECIPE)
    printed("apply", folder / "wave.bvh", "-o", scratch / "wide.bvh", "--step", "expressivity spatial=-0.6")
    printed("presets", "save", "Small", "--step", "scale height=1.1", "--step", "retime speed=0.8")
    printed("presets", "save-style", "Bent", folder / "walk.bvh", scratch / "bent.bvh")
    printed("inspect", scratch / "wide.bvh", "--save-profile", "Reserved")
    shutil.copytree(scratch / "presets", folder / "presets")

    # At a sixth of its height, the body no longer tells that it is in centimetres.
    export_clip(scratch / "short.bvh", "Walk", 5)
    printed("apply", scratch / "short.bvh", "-o", folder / "tiny.bvh", "--step", "scale height=0.3")

    def joints_after(*steps):
        printed("apply", folder / "walk.bvh", "-o", scratch / "joints.csv", *steps)
        rows = read_csv(scratch / "joints.csv")
        return {"frames": len(rows), "last row": {name: float(value) for name, value in rows[-1].items()}}

    tiny = json.loads(printed("inspect", folder / "tiny.bvh", "--json"))
    found = {
        "Small": joints_after("--preset", "Small"),
        "recipe.json": joints_after("--recipe", folder / "recipe.json"),
        "tiny.bvh": {key: tiny[key] for key in ("height", "metres_per_unit", "rate", "frames")},
    }
    shutil.rmtree(scratch / "presets")
    return found


def study_folder():
    study = folder / "study"
    (study / "clips").mkdir(parents=True)
    export_clip(study / "clips" / "ann_walk.bvh", "Walk", 20)
    export_clip(study / "clips" / "bob_walk.bvh", "Walk", 20, lean=0.1)
    (study / "study.toml").write_text(STUDY)
    printed("stimuli", study / "study.toml", "-o", study / "stimuli", "--no-videos")
    lines = ["participant,stimulus,answer,confidence"]
    for number, row in enumerate(read_csv(study / "stimuli" / "conditions.csv")):
        right = row["correct_answer"] or "adult"
        wrong = "child" if right == "adult" else "adult"
        lines.append(f"sure,{row['stimulus']},{right},7")
        lines.append(f"unsure,{row['video']},{right if number % 3 else wrong},{1 + number % 4}")
        lines.append(f"contrary,{row['stimulus']},{wrong},")
    (study / "responses.csv").write_text("\n".join(lines) + "\n")
    return json.loads(printed("tally", study / "responses.csv", "--study", study / "stimuli", "--json"))


def main():
    assert Path(motion_style.__file__).parent == release, f"Python found {motion_style.__file__} instead"
    folder.mkdir(parents=True)
    expected = {"child.blend": child_file(), **scaled_files(), "override.blend": override_file()}
    expected |= clips_and_presets()
    expected["tally"] = study_folder()
    write_json(folder / "expected.json", expected)
    new_scene()
    names = {
        "without Blender": public_names.without_blender(folder, scratch),
        "in Blender": public_names.in_blender(folder),
    }
    write_json(folder / "public_names.json", names)


motion_style.register()
try:
    main()
finally:
    motion_style.unregister()
