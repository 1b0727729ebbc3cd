"""Runs in a Blender window, and shows it each part of the interface in each state.

A stop of the tour is a generator. Each `yield` gives Blender a turn to handle events and draw.
"""

import os
import sys
import time
import traceback
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
import watching
from acting import (
    PATIENCE,
    activate,
    area,
    clear_scene,
    click,
    curves_of,
    expect,
    inside,
    list_a_file,
    new_character,
    ops,
    popup,
    press,
    region,
    send,
    window,
)
from live_steps import (
    applied,
    cancelling,
    choosing_a_clip,
    dragging,
    every_box,
    keeping_the_world,
    keying,
    moved_keys,
    out_of_date,
    warnings_in_boxes,
)

LOWEST_ROW = 14  # pixels above the Timeline's bottom
# What an effect needs beyond its defaults and the listed reference clip.
SETTINGS = {"transition": {"candidates": 1}, "root_motion": {"add_root": True}}
SETTINGS |= {"follow": {"path": "Path"}, "adapt": {"to": "Ground"}, "look_at": {"target": "Bench"}}
SETTINGS |= {"hold_hands": {"partner": "walk.bvh"}, "stagger": {"mirror": True}, "follow_through": {"chains": "FOUND"}}
# Effects that only scripts call, which have no redo panel, and one for which the sample character lacks fingers.
WITHOUT_A_BUTTON = {"apply_style", "hand_edits", "match_set", "hands"}


def open_the_tab():
    clear_scene()
    area().spaces.active.show_region_ui = True
    # Without a graphics card, the scene would take most of the time.
    area().spaces.active.overlay.show_overlays = False
    area().spaces.active.show_object_viewport_mesh = False
    area().spaces.active.show_gizmo = False
    area().spaces.active.show_region_toolbar = False
    bpy.context.preferences.system.viewport_aa = "OFF"
    for kind in ("OUTLINER", "DOPESHEET_EDITOR"):
        area(kind).type = "TEXT_EDITOR"
    area("PROPERTIES").ui_type = "TIMELINE"  # tall enough for the contact bars to have labels
    area("DOPESHEET_EDITOR").spaces.active.show_region_channels = False
    yield from press("ESC")
    deadline = time.monotonic() + PATIENCE
    while region("UI").active_panel_category != "Motion Style":
        assert time.monotonic() < deadline, "The sidebar has no Motion Style tab"
        # The tab can be chosen only once the sidebar has been drawn.
        if region("UI").active_panel_category not in ("", "UNSUPPORTED"):
            region("UI").active_panel_category = "Motion Style"
        yield


def without_a_clip():
    yield from expect("nothing selected", "motion_style.add_sample", "motion_style.import_motion")
    rig = new_character()
    rig.animation_data_clear()
    yield from expect("no action", rig.name, "no action")
    clear_scene()
    with inside():
        bpy.ops.object.armature_add()
    bpy.context.view_layer.objects.active.pose.bones[0].keyframe_insert("location", frame=1)
    yield from expect("no humanoid", "No humanoid")


def sidebar():
    rig = new_character("WAVE")
    panels = [panel.__name__ for panel in watching.own_classes(bpy.types.Panel)]
    panels.remove(gallery := "MOTION_STYLE_PT_gallery")
    yield from expect("a character", *panels, "1.75 m", 'apply_preset(name="Sad"')
    yield from popup("all presets", bpy.ops.wm.call_panel, "Drunk", "Reserved", "cannot be read", name=gallery)
    click(ops.check_quality, strictness=10)
    click(ops.measure_expressivity)
    yield from expect("quality and expressivity findings", "motion_style.go_to_frame", ", frame ", "Fluidity")
    click(ops.posture, lean=10)
    click(ops.mute_step, index=0)
    click(ops.child)
    yield from expect("steps", "motion_style.remove_step(index=1")
    assert watching.missing(["Time ×", "other actions"]) == ["Time ×", "other actions"], "Bookkeeping is not shown"
    for preview in (ops.compare, ops.trails, ops.forces):
        click(preview)
    click(ops.preview, look="POINTS")
    yield from expect("previews on", "compare(show=False", "trails(show=False", "forces(show=False")

    rig = new_character()
    ops.reference_from_scene(choice="0")
    list_a_file()
    bpy.context.scene.motion_style_references.clips[0].neutral = True
    lists = [each.__name__ for each in watching.own_classes(bpy.types.UIList)]
    yield from expect("reference clips", *lists, "walk")

    rig.pose.bones["Shin.L"].constraints.new("LIMIT_ROTATION")
    click(ops.inspect)
    yield from expect("a rig with constraints", "Constraints")


def linked_action():
    rig = new_character()
    library = os.path.abspath("library.blend")
    bpy.data.libraries.write(library, {rig.animation_data.action})
    with bpy.data.libraries.load(library, link=True) as (found, linked):
        linked.actions = found.actions
    rig.animation_data.action = linked.actions[0]
    if slots := getattr(linked.actions[0], "slots", None):
        rig.animation_data.action_slot = slots[0]
    yield from expect("a linked action", "motion_style.make_local")


def in_timeline(frame, above_bottom):
    """A place in the window."""
    timeline = region(of="DOPESHEET_EDITOR")
    return timeline.x + timeline.view2d.view_to_region(frame, 0, clip=False)[0], timeline.y + above_bottom


def contact_keys(part):
    curve = curves_of(bpy.context.object.animation_data.action).find(f'["contact_{part}"]')
    return [key.co[:] for key in curve.keyframe_points]


def paint(start, end, above_bottom=LOWEST_ROW, **settings):
    """One stroke between two frames."""
    with inside("DOPESHEET_EDITOR"):
        ops.paint_contacts("INVOKE_DEFAULT", **settings)
    send("LEFTMOUSE", "PRESS", *in_timeline(start, above_bottom))
    send("MOUSEMOVE", "NOTHING", *in_timeline(end, above_bottom))
    yield
    yield from expect("a stroke being painted", "shapes in DOPESHEET_EDITOR")
    send("LEFTMOUSE", "RELEASE", *in_timeline(end, above_bottom))
    yield
    yield from press("ESC")


def contacts():
    new_character()
    click(ops.mark_contacts)
    bars = "shapes in DOPESHEET_EDITOR"
    labels = "text in DOPESHEET_EDITOR"
    yield from expect("contact marks", bars, labels, "motion_style.paint_contacts", "mark_contacts(state='NONE'")
    yield from paint(20, 60)
    yield from expect("a painted stroke", "motion_style.remove_step(index=1")
    # The head has no contact, and so no row until it is asked for. That is then the lowest.
    yield from paint(20, 60, part="HEAD")
    frames, values = zip(*contact_keys("head"), strict=True)
    assert values == (0, 1, 0)
    assert abs(frames[1] - 20) < 4 and abs(frames[2] - 60) < 4, frames
    yield from paint(40, 80)
    assert abs(contact_keys("head")[-1][0] - 40) < 4, "A stroke that starts on a bar lifts"


def contacts_in_a_low_timeline():
    """Blender's own Timeline has less room than so many rows would like."""
    area("DOPESHEET_EDITOR").type = "TEXT_EDITOR"
    min(window().screen.areas, key=lambda each: each.height).ui_type = "TIMELINE"
    new_character()
    click(ops.mark_contacts)
    for part in ("SEAT", "LEFT_HAND", "RIGHT_HAND"):
        click(ops.mark_contacts, part=part, state="PLANTED")
    yield from expect("many rows", "shapes in DOPESHEET_EDITOR")
    before = contact_keys("left_heel")
    height = region(of="DOPESHEET_EDITOR").height
    yield from paint(20, 60, above_bottom=height - 1)
    assert contact_keys("left_heel") != before, f"The top row is not within {height} pixels"


def menus():
    new_character()
    own = [menu.__name__ for menu in watching.own_classes(bpy.types.Menu)]
    for name in own + watching.extended(bpy.types.Menu):
        with inside():
            bpy.ops.object.mode_set(mode="POSE" if "pose" in name else "OBJECT")
        yield from popup(f"the menu {name}", bpy.ops.wm.call_menu, name, name=name)
    with inside():
        bpy.ops.object.mode_set(mode="OBJECT")


def redo_panels():
    effects = [name for name in dir(ops) if "tolerance" in getattr(ops, name).get_rna_type().properties]
    assert "child" in effects
    rig = new_character()
    ops.add_sample_set()
    list_a_file()
    # Pin and a preset have stops of their own. Retarget changes the active character.
    for name in sorted(
        set(effects) - {"apply_preset", "pin"} - WITHOUT_A_BUTTON, key=lambda name: (name == "retarget", name)
    ):
        click(getattr(ops, name), **SETTINGS.get(name, {}))
        operator = f"MOTION_STYLE_OT_{name}"
        yield from popup(f"the redo panel of {name}", bpy.ops.screen.redo_last, operator, f"{operator}.tolerance")
        activate(rig)
        if ops.restore.poll():
            ops.restore()


def dialogs():
    new_character()
    yield from popup("Correct Rig", ops.correct_rig, "MOTION_STYLE_OT_correct_rig.left_foot")
    click(ops.apply_preset, name="Bent")
    yield from popup("the redo panel of a preset", bpy.ops.screen.redo_last, "MOTION_STYLE_OT_apply_preset.end_frame")


def pins():
    new_character("WAVE")
    cup = bpy.data.objects.new("Cup", None)
    bpy.context.scene.collection.objects.link(cup)
    cup.select_set(True)
    bpy.context.scene.frame_set(25)
    dialog = "MOTION_STYLE_OT_pin"
    yield from popup("Pin, on a bone of its own", ops.pin, f"{dialog}.bone", on="")
    yield from expect("Pin, on the selected object", f"{dialog}.on", f"{dialog}.fade", after=lambda: click(ops.pin))
    send("MOUSEMOVE", "NOTHING", x=50, y=150)  # away from the dialog's fields, which would take the key
    yield
    send("RET", "PRESS", x=50, y=150)
    yield
    yield from popup("the redo panel of Pin", bpy.ops.screen.redo_last, f"{dialog}.tolerance")
    (step,) = applied()
    assert step["on"] == "Cup" and step["start"] > 0.5, step


def progress():
    new_character()
    click(ops.apply_to_actions, name="Small")
    yield
    send("MOUSEMOVE", "NOTHING", x=50, y=150)  # away from the dialog's fields, which would take the key
    yield
    yield from expect("a batch under way", "Esc stops", after=lambda: send("RET", "PRESS", x=50, y=150))
    yield from press("ESC")


def importing():
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    dialog = "MOTION_STYLE_OT_import_motion"
    yield from expect("Import's options", f"{dialog}.use_file_rate", after=lambda: click(ops.import_motion))
    for name, hidden in (("walk.bvh", "marker_map"), ("take.c3d", "layout_name")):
        area("FILE_BROWSER").spaces.active.params.filename = name
        yield from expect(f"the options of {name}", f"{dialog}.up")
        assert watching.missing([f"{dialog}.{hidden}"]), f"{hidden} is not for {name}"
    yield from press("ESC")
    yield


def exporting():
    new_character()
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"  # events reach only the first window
    dialog = "MOTION_STYLE_OT_export_motion"
    yield from popup("Export's options", ops.export_motion, f"{dialog}.all_actions", f"{dialog}.events")
    yield


def preferences():
    area().type = "PREFERENCES"
    bpy.context.preferences.active_section = "ADDONS"
    bpy.context.window_manager.addon_search = "Motion Style"
    bpy.ops.preferences.addon_expand(module=watching.PACKAGE)
    yield from expect("the preferences", "child_age", "motion_style.delete_preset", "Broken")


def never_drawn():
    kinds = (bpy.types.Panel, bpy.types.Menu, bpy.types.UIList, bpy.types.Operator, bpy.types.AddonPreferences)
    names = [each.__name__ for each in watching.own_classes(*kinds) if {"draw", "draw_item"} & set(dir(each))]
    names += watching.extended(bpy.types.Menu) + watching.extended(bpy.types.Header)
    return sorted(set(names) - watching.ever_drawn - {f"MOTION_STYLE_OT_{name}" for name in WITHOUT_A_BUTTON})


def tour():
    with_sidebar = (open_the_tab, without_a_clip, sidebar, linked_action, every_box, dragging, keying)
    for stop in (
        *with_sidebar,
        keeping_the_world,
        moved_keys,
        out_of_date,
        warnings_in_boxes,
        choosing_a_clip,
        cancelling,
        contacts,
        contacts_in_a_low_timeline,
        progress,
    ):
        yield from stop()
    area().spaces.active.show_region_ui = False  # the rest is quicker without the sidebar
    for stop in (menus, redo_panels, dialogs, pins, importing, exporting, preferences):
        yield from stop()
    assert not never_drawn(), f"Add a stop to the tour that draws {never_drawn()}"
    print("The tour is over", flush=True)


def take_a_turn():
    try:
        next(turns)
    except StopIteration:
        os._exit(0)
    except Exception as error:
        print(f"PROBLEM: {error}", traceback.format_exc(), sep="\n", flush=True)
        os._exit(1)
    return 0.01


bpy.context.preferences.view.show_splash = False
bpy.ops.preferences.addon_enable(module=watching.PACKAGE)
watching.open_all_panels()
sys.modules[f"{watching.PACKAGE}.operators.interruptible"].PATIENCE = 600  # a stop finds each click done
turns = tour()
bpy.app.timers.register(take_a_turn)
