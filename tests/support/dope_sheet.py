"""What an artist does to a result's keys in the Dope Sheet and the Graph Editor, in plain bpy."""

import bpy
import numpy as np
from mathutils import Quaternion

from . import scenes


def posing_curves(rig):
    return [curve for curve in scenes.track(rig).curves if not curve.data_path.endswith("]")]


def ends(rig):
    return scenes.track(rig).key_range()


def move_keys(curves, to_frame):
    for curve in curves:
        for name in ("handle_left", "handle_right", "co"):
            points = np.empty(2 * len(curve.keyframe_points), np.float32)
            curve.keyframe_points.foreach_get(name, points)
            points[::2] = to_frame(points[::2].astype(float))
            curve.keyframe_points.foreach_set(name, points)
        curve.update()


def all_curves(rig):
    return [*scenes.track(rig).curves, *scenes.track(rig).influence_curves]


def slide(rig, frames=100):
    move_keys(all_curves(rig), lambda old: old + frames)


def stretch(rig, factor=1.3, about=None):
    about = ends(rig)[0] if about is None else about
    move_keys(all_curves(rig), lambda old: about + factor * (old - about))


def stretch_and_snap(rig, factor=1.3):
    """As S does with the Dope Sheet's default snapping, which merges keys that land on one frame."""
    first = ends(rig)[0]
    move_keys(all_curves(rig), lambda old: np.round(first + factor * (old - first)))
    for curve in all_curves(rig):
        curve.keyframe_points.deduplicate()


def pause(rig, after=15, frames=8):
    """All keys from some frame on come later."""
    at = ends(rig)[0] + after
    move_keys(all_curves(rig), lambda old: np.where(old > at + 0.01, old + frames, old))


def key_all(rig, frame):
    for curve in posing_curves(rig):
        curve.keyframe_points.insert(frame, curve.evaluate(frame))


def hold_after(rig, frames=20):
    key_all(rig, ends(rig)[1] + frames)


def hold_before(rig, frames=10):
    key_all(rig, ends(rig)[0] - frames)


def delete_keys(curves, is_unwanted):
    for curve in curves:
        for index in reversed(range(len(curve.keyframe_points))):
            if is_unwanted(curve.keyframe_points[index].co.x):
                curve.keyframe_points.remove(curve.keyframe_points[index], fast=True)
        curve.update()


def cut_start(rig, frames=8):
    first = ends(rig)[0] + frames
    delete_keys(posing_curves(rig), lambda frame: frame < first - 0.01)


def cut_end(rig, frames=8):
    last = ends(rig)[1] - frames
    delete_keys(posing_curves(rig), lambda frame: frame > last + 0.01)


def reverse(rig):
    first, last = ends(rig)
    move_keys(posing_curves(rig), lambda old: first + last - old)


def cycles(rig):
    for curve in posing_curves(rig):
        if not curve.modifiers:
            curve.modifiers.new("CYCLES").mode_after = "REPEAT_OFFSET" if "location" in curve.data_path else "REPEAT"


def curves_of_bone(rig, name):
    return [curve for curve in posing_curves(rig) if curve.data_path.startswith(rig.pose.bones[name].path_from_id())]


def noise(rig, name):
    for curve in curves_of_bone(rig, name):
        if "rotation" in curve.data_path:
            curve.modifiers.new("NOISE").strength = 0.2


def delete_curves(rig, name):
    scenes.go_to(ends(rig)[0])
    for curve in curves_of_bone(rig, name):
        scenes.track(rig).remove_curve(curve)
    rig.pose.bones[name].rotation_quaternion = 1, 0, 0, 0


def turn(rig, name, frames, degrees=25):
    bone = rig.pose.bones[name]
    for frame in frames:
        scenes.go_to(frame)
        bone.rotation_quaternion = bone.rotation_quaternion @ Quaternion((1, 0, 0), np.radians(degrees))
        bone.keyframe_insert("rotation_quaternion", frame=frame)


def set_origin(rig, aside=(2, 0, 0)):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj == rig)
    bpy.context.view_layer.objects.active = rig
    bpy.context.scene.cursor.location = np.add(rig.location, aside)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")


def on_screen(rig, names=None, margin=6, every=1):
    """The heads of the bones on whole frames, from before the first key to after the last, by frame."""
    first, last = ends(rig)
    frames = [frame for frame in range(int(first) - margin, int(last) + margin + 1) if frame % every == 0]
    return dict(zip(frames, scenes.heads(rig, frames, names), strict=True))


def apart(ours, theirs):
    """In metres, of two results of `on_screen`. They must have the same length."""
    assert (min(ours), max(ours)) == (min(theirs), max(theirs))
    return max(np.linalg.norm(ours[frame] - theirs[frame], axis=-1).max() for frame in ours)


def offset(rig, name, frames=3):
    move_keys(curves_of_bone(rig, name), lambda old: old + frames)


def step_a_part(rig, after=10, frames=10):
    first = ends(rig)[0] + after
    for key in (key for curve in posing_curves(rig) for key in curve.keyframe_points):
        if first <= key.co.x < first + frames:
            key.interpolation = "CONSTANT"


def stepped_hold(rig, after=10, frames=10):
    first = ends(rig)[0] + after
    delete_keys(posing_curves(rig), lambda frame: first + 0.01 < frame < first + frames - 0.01)
    step_a_part(rig, after, 0.5)


def fit_location_keys(rig, factor):
    for curve in scenes.track(rig).curves:
        for key in curve.keyframe_points if curve.data_path.endswith("].location") else ():
            for point in (key.co, key.handle_left, key.handle_right):
                point.y *= factor
