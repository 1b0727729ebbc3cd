"""The parts of Blender's context and of a rig that are always there, typed as such."""

from typing import Any, cast

import bpy
from bpy.types import Object, Scene, ViewLayer, WindowManager


def scene() -> Scene:
    return cast(Scene, bpy.context.scene)


def view_layer() -> ViewLayer:
    return cast(ViewLayer, bpy.context.view_layer)


def window_manager() -> WindowManager:
    return cast(WindowManager, bpy.context.window_manager)


def preferences() -> Any:
    return bpy.context.preferences


def bones(rig: Object) -> Any:
    return cast(Any, rig.data).bones


def pose_bones(rig: Object) -> Any:
    return cast(Any, rig.pose).bones


def redraw() -> None:
    for window in window_manager().windows:
        for area in window.screen.areas:
            area.tag_redraw()
