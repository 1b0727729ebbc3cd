"""The artist's selection and mode, which some of Blender's operators need changed."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import Object

from . import current, key_timing


def select_only(objects: list[Object]) -> None:
    """Select these and make the first one active."""
    layer = current.view_layer()
    layer.update()
    for obj in layer.objects:
        obj.select_set(obj in objects)
    layer.objects.active = objects[0] if objects else None


def leave_mode() -> None:
    active = current.view_layer().objects.active
    if active and active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def user_state() -> Callable[[], None]:
    """A function that puts the selection, mode, rate and timeline back as they are now."""
    scene, layer = current.scene(), current.view_layer()
    active, selected = layer.objects.active, list(layer.objects.selected)
    mode, timeline = active.mode if active else "OBJECT", (scene.frame_start, scene.frame_end)
    frame, subframe, rate = scene.frame_current, scene.frame_subframe, (scene.render.fps, scene.render.fps_base)

    def restore() -> None:
        key_timing.set_range(scene, *timeline)
        scene.render.fps, scene.render.fps_base = rate
        if (scene.frame_current, scene.frame_subframe) != (frame, subframe):
            scene.frame_set(frame, subframe=subframe)
        select_only(selected)
        layer.objects.active = active
        if active and active.mode != mode:
            bpy.ops.object.mode_set(mode=mode)

    return restore


@contextmanager
def edit_mode(rig: Object) -> Iterator[None]:
    leave_mode()
    with ExitStack() as afterwards:
        if not rig.visible_get():  # Blender edits only what shows
            objects = current.scene().collection.objects
            if rig not in objects.values():
                objects.link(rig)
                afterwards.callback(objects.unlink, rig)
            afterwards.callback(setattr, rig, "hide_viewport", rig.hide_viewport)
            rig.hide_viewport = False
            current.view_layer().update()
            afterwards.callback(rig.hide_set, rig.hide_get())
            rig.hide_set(False)
        select_only([rig])
        bpy.ops.object.mode_set(mode="EDIT")
        afterwards.callback(bpy.ops.object.mode_set, mode="OBJECT")
        yield
