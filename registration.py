"""Adding the add-on's classes, menu entries and command to Blender, and taking them out."""

import atexit
from contextlib import ExitStack
from typing import Any, cast

import bpy

from . import operators, panels, preferences
from .bridge.edit import running
from .operators import contacts, references, sliders, status, watching

_undo = ExitStack()


def _command(arguments: list[str]) -> int:
    from . import cli

    return cli.main(arguments)


def register() -> None:
    unregister()
    for item in (preferences.Preferences, *operators.CLASSES, *panels.CLASSES):
        bpy.utils.register_class(item)
        _undo.callback(bpy.utils.unregister_class, item)
    scene: Any = bpy.types.Scene
    scene.motion_style_references = cast(Any, bpy.props).PointerProperty(type=references.ReferenceList)
    _undo.callback(delattr, scene, "motion_style_references")
    manager: Any = bpy.types.WindowManager
    manager.motion_style_controls = cast(Any, bpy.props).PointerProperty(type=sliders.Controls)
    _undo.callback(delattr, manager, "motion_style_controls")
    watching.start()
    _undo.callback(watching.stop)
    preferences.SECTIONS[:] = [panels.presets.draw_library]
    for menu, entry in panels.MENU_ENTRIES:
        menu.append(entry)
        _undo.callback(menu.remove, entry)
    editor: Any = bpy.types.SpaceDopeSheetEditor
    _undo.callback(
        editor.draw_handler_remove, editor.draw_handler_add(contacts.draw_bars, (), "WINDOW", "POST_PIXEL"), "WINDOW"
    )
    utils: Any = bpy.utils
    _undo.callback(utils.unregister_cli_command, utils.register_cli_command("motion_style", _command))
    _undo.callback(status.stop)
    _undo.callback(panels.presets.free_pictures)
    _undo.callback(running.MEMORY.clear)
    atexit.register(unregister)  # pip's bpy crashes if it ends with all this in place
    _undo.callback(atexit.unregister, unregister)


def unregister() -> None:
    _undo.close()
