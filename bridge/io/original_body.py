"""Giving the character in a file the size and build that its rig has in the scene.

The file may have been replaced since the import, by a result with another body. So it is measured, never assumed.
"""

from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...core.anatomy.hand.props import props_of
from ...core.clip.skeleton import Build
from ...core.errors import MotionError
from ...core.formats import asset_files
from ...core.formats.assets import body_marks, resizing
from ...core.formats.assets.character import Character
from ...core.maths.vectors import length
from ..convert import reading
from ..data import current, keys
from ..data.tracks import track_of
from ..history import bone_stretch, object_scale, prop_scale, records
from ..rig import placement
from . import as_imported
from .as_imported import Entry

_SAME_SIZE = 2e-4  # ratio
# Both are shares of the skeleton's extent.
_SAME_BONES = 2e-4
_NEARLY_SAME_BONES = 0.01
_SAME_PROP = 0.08  # ratio, of sizes that are measured on a few points


class Fitted(NamedTuple):
    character: Character
    growth: float  # from the file's size to the scene's


def _in_file(character: Character, rig: Object, entry: Entry) -> tuple[Build, float | None]:
    """The file's build, and its metres in a unit of the armature."""
    bones, builds = body_marks.Bones.of(character, as_imported.adult_heads(rig)), [Build()]
    if bones.misfit(Build()) > _SAME_BONES and character.standard.skeleton.roles:
        measured = body_marks.build_since(character, entry["marks"]) if "marks" in entry else None
        builds.append(measured or bone_stretch.build_of(rig))
    build = min(builds, key=bones.misfit)
    if bones.misfit(build) > _NEARLY_SAME_BONES:
        raise MotionError(
            f"The rig's bones are no longer those of {character.asset.path.name}: one of them has other proportions. "
            "Put the first file back if it was replaced, or turn off Copy the Imported File."
        )
    return build, bones.ratio(build)


def _in_scene(character: Character, rig: Object, entry: Entry) -> float | None:
    """The file's metres that a unit of the armature should have, or None if the scene does not tell."""
    size, track = object_scale.size_of(rig), track_of(rig.animation_data)
    scale = float(np.cbrt(abs(np.linalg.det(np.array(placement.in_world(rig))))))
    curves = [curve for curve in track.curves if curve.data_path == "scale" and not curve.mute] if track else []
    values = [keys.coordinates(curve)[:, 1] for curve in curves if curve.keyframe_points]
    if any(np.ptp(own) > _SAME_SIZE * np.abs(own).max() for own in values):  # the clip makes it grow
        return size * entry["bone_unit"] if entry.get("bone_unit") else None
    scale *= size / object_scale.shown_size(rig, track, records.record_of(track).size)
    if character.asset.has_armature:
        return scale * current.scene().unit_settings.scale_length
    # Bare nodes were made a rig in the metres that they were taken to mean.
    return scale * (entry.get("bone_unit") or 1 / character.standard.setup.unit)


def _prop_growth(character: Character, rig: Object, build_in_file: Build) -> float:
    """From the size that separate props have against the hands in the file, to that in the scene."""
    in_file = {prop.name: prop for prop in props_of(character.standard) if prop.is_separate}
    for prop in props_of(reading.read(rig).motion) if in_file else ():
        if prop.name in in_file:
            has, at_first = (
                length(np.ptp(np.reshape(own.points, (-1, 3)), axis=0)) for own in (in_file[prop.name], prop)
            )
            shown = prop_scale.growth_of(bpy.data.objects[prop.name], rig)
            so_far = float(has / at_first / build_in_file.arms)
            return shown / next((own for own in (1.0, shown) if abs(so_far / own - 1) < _SAME_PROP), so_far)
    return 1.0


def fitted(rig: Object, path: Path) -> Fitted:
    """With any root bone that the rig has been given, too."""
    asset, entry = asset_files.read(path), as_imported.recalled(rig)
    character = as_imported.character_in(asset, rig)
    (old_build, has), build = _in_file(character, rig, entry), bone_stretch.build_of(rig)
    wanted = _in_scene(character, rig, entry)
    growth = wanted / has if wanted and has else object_scale.size_of(rig)
    growth = 1.0 if abs(growth - 1) < _SAME_SIZE else growth
    props = _prop_growth(character, rig, old_build)
    if old_build not in (build, Build()):
        resizing.undo_build(character, old_build)
        character = as_imported.character_in(asset, rig)
    if growth != 1 or props != 1 or build not in (old_build, Build()):
        resizing.resize(character, growth, Build() if build == old_build else build, [], props)
        character = as_imported.character_in(asset, rig)
    tops = [bone.name for bone in current.bones(rig) if bone.parent is None]
    return Fitted(character.with_root(tops[0]) if len(tops) == 1 and tops[0] not in asset.names else character, growth)
