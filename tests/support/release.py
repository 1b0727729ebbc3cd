"""How a character stands in Blender, measured alike when a release's fixtures are made and when they are tested."""

import bpy
import numpy as np

JOINTS = ["Hips", "Head", "Hand.L", "Hand.R", "Shin.L", "Foot.L", "Toe.R"]
KINDS_OF_DATA = ("actions", "armatures", "collections", "meshes", "objects", "shape_keys")
MOMENTS = 4
VERTICES = 8


def curves_of(action):
    if getattr(action, "layers", None):
        return [curve for bag in action.layers[0].strips[0].channelbags for curve in bag.fcurves]
    return list(action.fcurves)


def play(owner, action):
    owner.animation_data.action = action
    if getattr(action, "slots", None):
        owner.animation_data.action_slot = action.slots[0]


def skin_of(rig):
    return next((child for child in rig.children if child.name.startswith("Skin")), None)


def data_blocks():
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in KINDS_OF_DATA}


def _go_to(frame):
    bpy.context.scene.frame_set(int(frame // 1), subframe=float(frame % 1))


def _key_frames(owner):
    return [key.co.x for key in curves_of(owner.animation_data.action)[0].keyframe_points]


def _skin_points(skin, frame):
    # A preview hides the skin, and Blender does not evaluate what is hidden.
    hidden, skin.hide_viewport = skin.hide_viewport, False
    bpy.context.view_layer.update()
    _go_to(frame)
    shown = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
    chosen = np.linspace(0, len(shown.data.vertices) - 1, VERTICES).astype(int)
    points = [shown.matrix_world @ shown.data.vertices[index].co for index in chosen]
    skin.hide_viewport = hidden
    return points


def measure(rig):
    """The active action as Blender evaluates it, and the timing of all that goes along with it."""
    frame_before = bpy.context.scene.frame_current
    action, skin = rig.animation_data.action, skin_of(rig)
    found = {"range": action.curve_frame_range[:], "joints": []}
    for frame in np.linspace(*found["range"], MOMENTS):
        _go_to(frame)
        found["joints"].append([rig.matrix_world @ rig.pose.bones[name].head for name in JOINTS])
    found["scale"] = rig.scale[:]
    found["markers"] = [marker.frame for marker in action.pose_markers]
    found["strips"] = [
        (strip.action_frame_start, strip.action_frame_end)
        for track in rig.animation_data.nla_tracks
        for strip in track.strips
    ]
    if skin:
        found["skin at the end"] = _skin_points(skin, found["range"][1])
    if skin and skin.data.shape_keys:
        found["shape key frames"] = _key_frames(skin.data.shape_keys)
    if prop := next((child for child in rig.children if child.name.startswith("Prop")), None):
        found["prop frames"] = _key_frames(prop)
        found["prop at the end"] = prop.matrix_world.translation
    found = {name: np.array(values, float).round(5).tolist() for name, values in found.items()}
    _go_to(frame_before)
    return found


# The release rounded a marker to a whole frame after each step, and now it is rounded once.
_SLACK = {"markers": 1}


def assert_alike(found, wanted, tolerance=1e-4):
    assert found.keys() == wanted.keys()
    for name in wanted:
        np.testing.assert_allclose(
            found[name], wanted[name], rtol=0, atol=max(tolerance, _SLACK.get(name, 0)), err_msg=name
        )
