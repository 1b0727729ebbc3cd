"""The stops of the tour that work the steps' boxes."""

import sys
import time

import bpy
import watching
from acting import (
    PATIENCE,
    click,
    curves_of,
    expect,
    inside,
    new_character,
    ops,
    press,
    send,
    window,
)

STATUS_BAR = (500, 5)  # where a click does nothing


def applied():
    return sys.modules[f"{watching.PACKAGE}.api"].steps()["steps"]


def controls(kind, index=0):
    return getattr(bpy.context.window_manager.motion_style_controls, kind)[index]


def until(state, is_so):
    deadline = time.monotonic() + PATIENCE
    while not is_so():
        assert time.monotonic() < deadline, f"Waited in vain for {state}"
        yield


def every_box():
    """Muted, so that no step needs to run."""
    new_character()
    kinds = sorted(
        set(dir(ops)) & set(dir(bpy.context.window_manager.motion_style_controls)) - {"retarget", "hand_edits"}
    )
    needs = {"blend": {"clips": ["a.bvh"]}, "synthesize": {"clips": ["a.bvh"]}, "transition": {"to": ["a.bvh"]}}
    steps = [{"effect": kind, "muted": True, **needs.get(kind, {})} for kind in kinds]
    sys.modules[f"{watching.PACKAGE}.api"].apply_recipe({"version": 1, "steps": steps})
    yield from expect("the newest of many boxes", f"motion_style.remove_step(index={len(kinds) - 1}", "Earlier Steps")
    bpy.context.window_manager.motion_style_controls.shows_all = True
    yield from expect("a box for each effect", "motion_style.remove_step(index=0")
    for index, kind in enumerate(kinds):
        controls(kind, index).expanded = True
    yield from expect("each box unfolded", *(f"MOTION_STYLE_PG_{kind}.tolerance" for kind in kinds))
    for index, kind in enumerate(kinds):
        controls(kind, index).expanded = False


def dragging():
    rig = new_character()
    click(ops.apply_preset, name="Happy")
    click(ops.apply_preset, name="Sad")
    yield from expect("a preset's box", "MOTION_STYLE_PG_preset.amount")
    assert watching.missing(["Influence"]), "It waits in the unfolded part"
    (sad,) = applied()
    ends = [rig.animation_data.action.frame_range[1]]
    send("LEFTMOUSE", "PRESS", *STATUS_BAR)
    yield
    for amount in (1.5, 2):
        controls("preset").amount = amount
        yield from until("a draft", lambda: curves_of(rig.animation_data.action)[0].range()[1] > ends[-1] + 1)
        ends.append(curves_of(rig.animation_data.action)[0].range()[1])
        assert applied() == [sad]
    send("LEFTMOUSE", "RELEASE", *STATUS_BAR)
    yield from until("the exact result", lambda: applied()[0]["preset"]["amount"] == 2)
    yield
    send("LEFTMOUSE", "PRESS", *STATUS_BAR)
    yield
    controls("preset").amount = 1
    yield from until("another draft", lambda: curves_of(rig.animation_data.action)[0].range()[1] < ends[-1] - 1)
    controls("preset").amount = 2  # as Esc does
    send("LEFTMOUSE", "RELEASE", *STATUS_BAR)
    yield from until("the end of the drag", lambda: not sys.modules[f"{watching.PACKAGE}.operators.dragging"].wanted)
    yield
    with inside():
        bpy.ops.ed.undo()
    assert applied() == [sad], "A drag is one undo step, and one that ends where it began is none"


def keeping_the_world():
    rig = new_character()
    click(ops.apply_preset, name="Old")
    yield from expect("the choice of world", "MOTION_STYLE_PG_preset.keep_world")
    assert not controls("preset").keep_world, "A walk on an open floor is left to go as far as it gets"
    end = rig.animation_data.action.frame_range[1]
    controls("preset").keep_world = True
    yield from until("more steps", lambda: applied()[0]["preset"].get("world") == "keep")
    assert controls("preset").keep_world and rig.animation_data.action.frame_range[1] > 1.2 * end


def keying():
    rig = new_character()
    click(ops.apply_preset, name="Sad")
    for frame, value in ((20, 0.0), (50, 1.0)):
        rig["Sad · influence"] = value
        rig.keyframe_insert('["Sad · influence"]', frame=frame)
    yield from until("the keyed influence", lambda: "influence" in applied()[0]["preset"])
    yield from expect("an influence that is in use", "Influence")
    rig.pose.bones["Head"].rotation_quaternion.x += 0.2
    rig.pose.bones["Head"].keyframe_insert("rotation_quaternion", frame=30)
    yield from expect("new hand edits", "Hand Edits", "motion_style.mute_step(index=1")
    click(ops.mute_step, index=1)
    controls("preset").expanded = True
    yield from expect("their step, and a preset unfolded", "Head", "MOTION_STYLE_PG_preset.end_frame", "Posture")
    click(ops.posture, lean=5, output="LAYER")
    yield from expect("a layer", "2 NLA strips", "NlaStrip.influence", "motion_style.flatten_nla")


def move_keys(action, to_frame):
    for curve in curves_of(action):
        for key in curve.keyframe_points:
            key.co.x = to_frame(key.co.x)
        curve.update()
    action.update_tag()


def moved_keys():
    action = new_character().animation_data.action
    click(ops.posture, lean=10)
    move_keys(action, lambda frame: 1.25 * frame)
    yield from expect("stretched keys", "Hand Edits")
    controls("posture").lean = 15
    yield from expect("their step", "Retimed", "motion_style.apply_steps")
    move_keys(action, lambda frame: 200 - frame)
    controls("posture").lean = 20
    yield from expect("keys that no step can follow", "reversed")
    assert applied()[0]["lean"] == 15


def out_of_date():
    rig = new_character()
    click(ops.add_sample, clip="WAVE")
    other = bpy.context.object
    bpy.context.view_layer.objects.active = rig
    click(ops.transition, to=other.name, candidates=1)
    move_keys(other.animation_data.action, lambda frame: 1.25 * frame)
    yield from expect("a joined clip that has changed", "Out of date", "motion_style.refresh(index=0")


def warnings_in_boxes():
    new_character("JUMP")
    click(ops.retime)
    yield from expect("a box whose settings change nothing yet", "MOTION_STYLE_PG_retime.speed")
    controls("retime").speed = 0.4
    yield from expect("a warning in its box", "A jump does not", "Body, frame ")
    click(ops.posture, lean=10, end_frame=60, tempo=0.7)
    controls("posture", 1).expanded = True
    yield from expect("a frame that the tempo has moved", "End now plays on frame")
    assert controls("posture", 1).end_frame == 60
    controls("posture", 1).expanded = False


def choosing_a_clip():
    new_character()
    click(ops.step_from_clip, effect="overlay")
    for letter in "wave":
        yield
        window().event_simulate(type=letter.upper(), value="PRESS", unicode=letter)
    yield
    yield from press("RET")
    yield from until("the step", lambda: applied())
    assert applied()[0]["source"].endswith("Wave")


def cancelling():
    """With no patience, every click shows its progress."""
    interruptible = sys.modules[f"{watching.PACKAGE}.operators.interruptible"]
    status = sys.modules[f"{watching.PACKAGE}.operators.status"]
    action = new_character().animation_data.action
    click(ops.loop, repeats=20)
    process, results = sys.modules[f"{watching.PACKAGE}.core.side_process"].SideProcess, []
    result = process.result
    process.result = lambda own: results.append(own) or result(own)
    patience, interruptible.PATIENCE = interruptible.PATIENCE, 0
    before = [key.co[:] for curve in curves_of(action) for key in curve.keyframe_points], len(bpy.data.actions)
    yield from expect("a long step", "Esc stops", after=lambda: click(ops.simulate))
    yield from press("ESC")
    yield from until("the end of the work", lambda: not status.progress)
    assert (
        [key.co[:] for curve in curves_of(action) for key in curve.keyframe_points],
        len(bpy.data.actions),
    ) == before
    assert len(applied()) == 1
    click(ops.apply_preset, name="Sad")
    assert len(applied()) == 1
    yield from until("the preset", lambda: len(applied()) == 2)
    yield
    controls("preset", 1).amount = 0.5
    yield from until("its slider", lambda: applied()[1]["preset"]["amount"] == 0.5)
    yield
    for amounts in ([1], []):
        with inside():
            bpy.ops.ed.undo()
        assert [step["preset"]["amount"] for step in applied()[1:]] == amounts, "Each is one undo step"
    assert len(results) >= 2, f"Only {len(results)} came from another process"
    interruptible.PATIENCE, process.result = patience, result
