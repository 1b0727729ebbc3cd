"""Notes what the add-on draws, without standing between it and Blender."""

import sys

import bpy

PACKAGE = "bl_ext.user_default.motion_style"
READERS_OF_KEYS = ("_fetch", "key_range")

ever_drawn = set()  # names of the panels, menus, lists and operators that the add-on's code drew in
shown = set()  # since `start`: those names, and the text, operators and properties in their layouts


def _note_layout(items):
    for item in items:
        shown.update(str(item[key]) for key in ("draw_string", "operator", "rna") if item.get(key))
        _note_layout(item.get("items", ()))


def _is_in_a_panel(frame):
    while frame and not frame.f_globals.get("__name__", "").startswith(f"{PACKAGE}.panels"):
        frame = frame.f_back
    return frame is not None and not frame.f_globals["__name__"].endswith("menus")  # the Timeline shows contact marks


def _on_event(frame, event, argument):
    if not frame.f_globals.get("__name__", "").startswith(PACKAGE):
        return
    if frame.f_code.co_name in READERS_OF_KEYS and _is_in_a_panel(frame):
        print(f"PROBLEM: a panel reads an action, in {frame.f_code.co_name}", flush=True)
    if event == "c_call" and argument.__qualname__ == "GPUBatch.draw":
        shown.add(f"shapes in {bpy.context.area.type}")
    if event == "c_call" and (argument.__module__, argument.__name__) == ("blf", "draw"):
        shown.add(f"text in {bpy.context.area.type}")
    if event != "return" or not frame.f_code.co_argcount:
        return
    owner = frame.f_locals.get(frame.f_code.co_varnames[0])
    drawing = frame.f_code.co_name.startswith("draw") or isinstance(owner, bpy.types.Menu | bpy.types.Header)
    if drawing and isinstance(owner, bpy.types.bpy_struct) and not isinstance(owner, bpy.types.UILayout):
        ever_drawn.add(type(owner).__name__)
        shown.add(type(owner).__name__)
        if layout := getattr(owner, "layout", None):
            _note_layout(layout.introspect())


def start():
    shown.clear()
    sys.setprofile(_on_event)


def stop():
    """Watching slows all Python down, so it is off while effects run."""
    sys.setprofile(None)


def missing(wanted):
    return [text for text in wanted if not any(text in each for each in shown)]


def own_classes(*bases):
    """The add-on's registered classes of these kinds."""
    found = []
    for base in bases:
        for child in base.__subclasses__():
            if child.__module__.startswith(PACKAGE) and child.is_registered:
                found.append(child)
            found += own_classes(child)
    return found


def extended(base):
    """The names of Blender's own menus or headers to which the add-on has added."""
    return [
        child.__name__
        for child in base.__subclasses__()
        for function in getattr(getattr(child, "draw", None), "_draw_funcs", ())
        if function.__module__.startswith(PACKAGE)
    ]


def open_all_panels():
    """Blender draws only what is open, and a script cannot open a panel. So none starts closed."""
    add_on = sys.modules[PACKAGE]
    panels = own_classes(bpy.types.Panel)
    add_on.unregister()
    for panel in panels:
        panel.bl_options = set(getattr(panel, "bl_options", ())) - {"DEFAULT_CLOSED"}
    add_on.register()

    def attribute(layout, name):
        found = bpy.types.bpy_struct.__getattribute__(layout, name)
        if name == "panel":  # a section inside a dialog
            return lambda *arguments, **options: found(*arguments, **options | {"default_closed": False})
        return found

    bpy.types.UILayout.__getattribute__ = attribute
