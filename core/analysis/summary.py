"""What was recognised about a clip. The keys are those of `inspect --json`."""

from typing import Any

from .. import cycles
from ..motion import Motion
from . import expressivity


def summarise(motion: Motion) -> dict[str, Any]:
    skeleton, setup = motion.skeleton, motion.setup
    roles = skeleton.roles.by_name() if skeleton.roles else {}
    return {
        "joints": sum(map(bool, skeleton.names)),
        "frames": len(motion),
        "rate": round(motion.rate, 4),
        "duration": round(motion.duration, 6),
        "unit": setup.unit_name,
        "metres_per_unit": float(f"{setup.unit:.7g}"),
        "height": round(skeleton.stature, 4),
        "floor": round(setup.floor, 4),
        "calibration_frames": setup.lead,
        "loops": cycles.seam(motion) != "none",
        "humanoid": bool(roles),
        "roles": {role: skeleton.names[joint] for role, joint in roles.items()},
    }


def examine(motion: Motion, neutral: Motion | None = None) -> dict[str, Any]:
    """The summary, and all that is measured."""
    return summarise(motion) | {"expressivity": expressivity.report(motion, neutral)}
