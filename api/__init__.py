"""What scripts call. The operators and the command line call the same.

A function that takes `rig` accepts an armature or any object of its character, and uses the active
object if it is left out. Every refusal is a MotionError, raised before anything has changed.
"""

from ..bridge.data.results import Result
from ..core.errors import MotionError
from .applying import apply, apply_preset, apply_recipe, apply_to_actions, preset_each, vary_each
from .changing import (
    adjust,
    apply_steps,
    dragging,
    duplicate_step,
    influence_path,
    move_step,
    out_of_date,
    refresh,
    remove_step,
    restore,
    steps,
    update_steps,
)
from .library import preset_names, save_preset, save_profile, save_style
from .scene import (
    add_sample,
    add_sample_set,
    bake_copy,
    correct_rig,
    export_motion,
    fit_scene_range,
    flatten_nla,
    import_motion,
    inspect,
    load_motion,
    make_local,
    play_action,
)
from .showing import compare, forces, preview, render, trails

__all__ = [
    "MotionError",
    "Result",
    "add_sample",
    "add_sample_set",
    "adjust",
    "apply",
    "apply_preset",
    "apply_recipe",
    "apply_steps",
    "apply_to_actions",
    "bake_copy",
    "compare",
    "correct_rig",
    "dragging",
    "duplicate_step",
    "export_motion",
    "fit_scene_range",
    "flatten_nla",
    "forces",
    "import_motion",
    "influence_path",
    "inspect",
    "load_motion",
    "make_local",
    "move_step",
    "out_of_date",
    "play_action",
    "preset_each",
    "preset_names",
    "preview",
    "refresh",
    "remove_step",
    "render",
    "restore",
    "save_preset",
    "save_profile",
    "save_style",
    "steps",
    "trails",
    "update_steps",
    "vary_each",
]
