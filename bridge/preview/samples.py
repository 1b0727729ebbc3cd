"""Adding the sample character."""

from bpy.types import Object

from ...core.clip import timing
from ...core.display import sample
from ..convert import armatures, reading
from ..data import current
from ..data.tracks import play
from . import figures


def add_sample(clip: str) -> Object:
    """A skinned manikin with all sample actions, playing the one named."""
    fps = reading.scene_fps(current.scene())
    motions = {name: timing.at_rate(make(), fps) for name, make in sample.CLIPS.items()}
    rig, bones = armatures.build_rig(motions[clip], "Sample")
    tracks = {}
    for name, motion in motions.items():
        tracks[name] = armatures.add_action(rig, bones, motion, name.title())
        tracks[name].action.use_fake_user = True
    play(rig, tracks[clip])
    figures.build(reading.read(rig), "manikin", rig.users_collection[0], preview=False)
    return rig
