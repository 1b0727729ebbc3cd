"""What the tour's stops do in the window: clicking, pressing keys, and waiting for something to be drawn."""

import os
import time

import bpy
import watching

ops = bpy.ops.motion_style
STARTED = time.monotonic()
PATIENCE = 15  # seconds, for what a timer or a busy machine draws late


def window():
    return bpy.context.window_manager.windows[0]


def area(kind="VIEW_3D"):
    return next(each for each in window().screen.areas if each.type == kind)


def region(kind="WINDOW", of="VIEW_3D"):
    return next(each for each in area(of).regions if each.type == kind)


def inside(kind="VIEW_3D"):
    return bpy.context.temp_override(window=window(), area=area(kind), region=region(of=kind))


def click(operator, **settings):
    """Run it as a button does, so that it gets a redo panel and may open a dialog."""
    with inside():
        operator("INVOKE_DEFAULT", True, **settings)


def send(kind, value, x=300, y=400):
    window().event_simulate(type=kind, value=value, x=x, y=y)


def press(key):
    send(key, "PRESS")
    send(key, "RELEASE")
    yield


def expect(state, *wanted, after=None):
    """Draw the window until all that is wanted has been on show: class names, text, operators or properties."""
    print(f"Drawing: {state} ({time.monotonic() - STARTED:.1f} s)", flush=True)
    watching.start()
    if after:
        after()
    deadline = time.monotonic() + PATIENCE
    while True:
        for each in window().screen.areas:
            each.tag_redraw()
        yield
        if not watching.missing(wanted) or time.monotonic() > deadline:
            break
    watching.stop()
    if missing := watching.missing(wanted):
        print("On show:", sorted(watching.shown))
        raise AssertionError(f"{state}: {missing} did not show")


def popup(state, operator, *wanted, **settings):
    yield from expect(state, *wanted, after=lambda: click(operator, **settings))
    yield from press("ESC")


def curves_of(action):
    if getattr(action, "layers", None):
        return action.layers[0].strips[0].channelbags[0].fcurves
    return action.fcurves


def activate(obj):
    for other in bpy.context.view_layer.objects:
        other.select_set(other == obj)
    bpy.context.view_layer.objects.active = obj


def clear_scene():
    bpy.context.scene.motion_style_references.clips.clear()
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])


def new_character(clip="WALK"):
    clear_scene()
    click(ops.add_sample, clip=clip)
    return bpy.context.view_layer.objects.active


def list_a_file():
    ops.reference_from_files(directory=os.getcwd(), files=[{"name": "walk.bvh"}])
