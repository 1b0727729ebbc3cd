"""Adding the sample character."""

from bpy.types import Object

from ..core import sample, timing
from . import armatures, current, figures, reading
from .tracks import play


def add_sample(clip: str) -> Object:
    """A skinned manikin with all four sample actions, playing the one named."""
    fps = reading.scene_fps(current.scene())
    motions = {name: timing.at_rate(make(), fps) for name, make in sample.CLIPS.items()}
    rig, bones = armatures.build_rig(motions[clip], "Sample")
    tracks = {name: armatures.add_action(rig, bones, motion, name.title()) for name, motion in motions.items()}
    for track in tracks.values():
        track.action.use_fake_user = True
    play(rig, tracks[clip])
    figures.build(reading.read(rig), "manikin", rig.users_collection[0], preview=False)
    return rig
