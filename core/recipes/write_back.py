"""Putting a clip that was edited on an imported character back on that character's own nodes."""

from dataclasses import replace

import numpy as np

from ..clip.kinematics import orientations, placement, positions
from ..clip.motion import Motion
from ..clip.posing import with_world
from ..errors import MotionError
from ..maths import quat
from ..maths.rigid import Rigid
from ..maths.vectors import Array, length

_SAME_SKELETON = 0.003  # of its size


def _misfit() -> MotionError:
    return MotionError(
        "The rig's bones are no longer those of the file that it came from. Turn off Copy the Imported File."
    )


def _fit(ours: Array, theirs: Array) -> tuple[Rigid, float]:
    """The move and the scale before it that take our points, (points, 3), to theirs."""
    a, b = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)
    if not (a.any() and b.any()):
        raise _misfit()
    turn = quat.best_fit_matrix(a, b)
    scale = float(np.linalg.norm(b) / np.linalg.norm(a))
    if length(scale * a @ turn.T - b).max() > _SAME_SKELETON * length(np.ptp(b, axis=0)):
        raise _misfit()
    return Rigid(theirs.mean(axis=0) - scale * turn @ ours.mean(axis=0), quat.from_matrix(turn)), scale


def on_own_skeleton(clip: Motion, own: Motion, bind: Rigid) -> Motion:
    """`own` is the file's character as it stands without animation. Importers give bones other axes, but keep names.

    `bind` leads from where the importer put the rest pose to that character's. The animation was not moved so.
    """
    skeleton, frames = own.skeleton, len(clip)
    numbers = {name: joint for joint, name in enumerate(clip.skeleton.names)}
    sources = {joint: numbers[skeleton.names[joint]] for joint in skeleton.bones() if skeleton.names[joint] in numbers}
    if len(sources) < max(len(clip.skeleton.bones()) / 2, 1):
        raise _misfit()
    places, our_places = positions(own.at_rest())[0], positions(clip.at_rest())[0]
    rotations, our_rotations = orientations(own.at_rest())[0], orientations(clip.at_rest())[0]
    into_file, scale = _fit(our_places[list(sources.values())], places[list(sources)])
    if (above := skeleton.parents[min(sources)]) > 0:  # an importer makes a top node the rig's object
        sources[above] = 0

    scales = np.tile(own.scales, (frames, 1, 1))
    wanted, into_world = {}, bind.inverse() @ into_file
    for joint, source in sources.items():
        at_rest = into_file @ Rigid(scale * our_places[source], our_rotations[source])
        if not source:  # the object is no part of the bind pose
            at_rest = bind.inverse() @ at_rest
        in_source = at_rest.inverse() @ Rigid(places[joint], rotations[joint])
        now = placement(clip, source)
        wanted[joint] = into_world @ Rigid(scale * now.position, now.rotation) @ in_source
        scales[:, joint] = 1 + (clip.scales[:, source] - 1) @ quat.to_matrix(in_source.rotation) ** 2
    result = replace(own.take(np.zeros(frames, int)), rate=clip.rate, scales=scales)
    for joint in sorted(wanted):
        result = with_world(result, joint, wanted[joint].rotation, wanted[joint].position)
    return result
