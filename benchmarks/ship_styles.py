"""Write the presets that are saved styles: those learnt from CMU's subject 137, and Sneaky, which is authored here."""

from dataclasses import fields, replace

import numpy as np
from common import CHECKOUT, DATA
from scipy.spatial.transform import Rotation

from motion_style.core.effects.acting import stored
from motion_style.core.effects.acting.controls import Posture
from motion_style.core.effects.acting.learnt import model
from motion_style.core.effects.acting.learnt.learning import learn
from motion_style.core.effects.acting.learnt.model import BONES, Example
from motion_style.core.effects.acting.model import Style
from motion_style.core.formats import files
from motion_style.core.formats.rows import write_json

CREDIT = "Learnt from an actor's walk at mocap.cs.cmu.edu, funded by NSF EIA-0196217"
NEUTRAL = "137_29_normal-walk"
LEARNT = {
    "Drunk": ("137_16_drunk-walk", "Swaying, with a weaving path and loose arms"),
    "Gangly": ("137_20_gangly-teen-walk", "Loose and loping, with round shoulders"),
    "Graceful": ("137_24_graceful-lady-walk", "Upright and gliding, with the hands held out"),
    "Strong": ("137_42_strong-man-walk", "Slow and broad, with the chest out"),
    "Dinosaur": ("137_12_dinosaur-walk", "Crouched and stalking, with small arms held up"),
}
# What a walk cannot show, set by eye.
CONTROLS = {
    "Drunk": Posture(
        stroke_size=1.15,
        stroke_speed=0.8,
        follow_through=1.6,
        trunk_effort=2.2,
        behaviour=1,
        habit="stagger",
        weight_shift=1.6,
    ),
    "Gangly": Posture(stroke_size=1.15, follow_through=1.3, trunk_effort=1.4, behaviour=1, weight_shift=1.5),
    "Graceful": Posture(stroke_speed=0.8, follow_through=0.6, run_elbow_bend=-50, behaviour=1, breath_rate=11),
    "Strong": Posture(stroke_speed=1.15, wind_up=0.5, trunk_effort=1.5, behaviour=1, breath_rate=10, breath_depth=2),
    "Dinosaur": Posture(behaviour=1, habit="look_about", breath_depth=2),
    "Sneaky": Posture(stroke_size=0.75, behaviour=1, habit="look_about", breath_depth=0.5, weight_shift=0.5),
}


def even_handed(style):
    """Averaged with its mirror image. The actor always turned the same way, and a character may not."""
    other = model.other_handed(style)
    names = [item.name for item in fields(Example) if item.name not in ("name", "steps")]
    return Example(**{name: (getattr(style, name) + getattr(other, name)) / 2 for name in names})


def sneaky():
    left = {
        "Hips": (8, 0, 0),
        "Spine": (9, 0, 0),
        "Chest": (8, 0, 0),
        "Neck": (-4, 0, 0),
        "Head": (-19, 0, 0),
        "Shoulder.L": (0, -12, -8),
        "UpperArm.L": (-8, -8, -8),
        "Forearm.L": (0, 0, -75),
    }
    carriage = np.radians([left.get(bone, (0, 0, 0)) for bone in BONES])
    palm_down_and_drooping = Rotation.from_euler("XY", [70, 35], degrees=True)
    carriage[BONES.index("Hand.L")] = palm_down_and_drooping.as_rotvec()
    carriage[model.IN_ARMS[1]] = model.mirrored(carriage[model.IN_ARMS[0]])
    legs = np.zeros((model.WAVES, model.LEG_SIGNALS))
    legs[0, model.HEIGHT] = -0.07
    legs[0, model.KNEE_BEND] = np.radians(60)
    legs[0, model.FOOT_PITCHES] = np.radians(-18)
    legs[0, model.FOOT_BACKS] = -0.05
    swing = np.ones(len(BONES))
    swing[model.PARTS["arms"]] = 0.35
    gains = np.ones((len(model.PARTS), len(model.BANDS))) * [1, 0.7, 0.5]
    style = Example(
        pace=0.75, tempo=0.65, carriage=carriage, standing=carriage, elbows=np.radians([25, 25]), gains=gains
    )
    return replace(
        style, stride=0.85, lift=np.full(2, 2.5), roll=0.4, legs=legs, swing=swing, direction=np.array([1.0, 0])
    )


def write(name, description, style):
    step = {"effect": "apply_style", "style": stored.as_data(Style(CONTROLS[name], (style,)))}
    write_json(
        CHECKOUT / "presets" / f"{name}.json",
        {"version": 2, "kind": "mood", "description": description, "steps": [step]},
    )
    print(f"{name}: tempo {style.tempo:.2f}, stride {style.stride:.2f}, weave {style.weave:.3f}")


if __name__ == "__main__":
    neutral = files.read(DATA / f"cmu/styles/{NEUTRAL}.amc").motion
    for name, (take, description) in LEARNT.items():
        style, _ = learn(neutral, files.read(DATA / f"cmu/styles/{take}.amc").motion)
        # The actor's plain walk is slow and the changes of pace are large. Half of each suits a clip of any pace.
        style = replace(style, pace=np.sqrt(style.pace), tempo=np.sqrt(style.tempo))
        if name != "Drunk":  # the others' unrest is the actor's looking about, and no part of the style
            style = replace(style, unrest=style.unrest / 3)
        write(name, f"{description}. {CREDIT}", even_handed(style))
    write("Sneaky", "Crouched and on tiptoe, with high, slow steps", sneaky())
