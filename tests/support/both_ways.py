"""One recipe on one file, run without Blender and in it."""

import bpy
import numpy as np

from motion_style import api
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import files
from motion_style.core.recipes import recipe, runner
from motion_style.core.recipes.step import Step

from . import scenes


def apart(path, texts, one_by_one=False):
    """The most that any joint differs on any frame, in metres, as Blender evaluates it."""
    steps = [Step.parse(text) for text in texts]
    wanted = runner.run_on_file(files.read(path), steps).motion
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = api.import_motion(path, use_file_rate=True).rig
    for batch in [[step] for step in steps] if one_by_one else [steps]:
        api.apply_recipe(recipe.to_data(batch), rig)
    assert round(scenes.track(rig).key_range()[1]) == len(wanted)
    shown = scenes.heads(rig, range(1, len(wanted) + 1), wanted.skeleton.names)
    return float(np.linalg.norm(shown - positions(wanted), axis=2).max())
