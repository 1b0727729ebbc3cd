"""What was recognised about a clip. The keys are those of `inspect --json`."""

from typing import Any, TypeAlias

from ..anatomy.hand.props import props_of
from ..clip import cycles
from ..clip.motion import Motion
from . import expressivity
from .against_source import quality_against
from .quality import GRADES, Quality
from .speed import travel_speed

Row: TypeAlias = dict[str, Any]
FAILED: Row = {
    "action": "",
    "duration": None,
    "speed": None,
    "quality": "failed",
    "worst_metric": "",
    "worst_time": None,
    "share_of_limit": None,
}


def summarise(motion: Motion) -> dict[str, Any]:
    skeleton = motion.skeleton
    setup = motion.setup
    roles = skeleton.roles.by_name() if skeleton.roles else {}
    return {
        "joints": len(skeleton.bones()),
        "frames": len(motion),
        "rate": round(motion.rate, 4),
        "duration": round(motion.duration, 6),
        "unit": setup.unit_name,
        "metres_per_unit": float(f"{setup.unit:.7g}"),
        "height": round(skeleton.stature, 4),
        "floor": round(setup.floor, 4),
        "calibration_frames": setup.calibration_frames,
        "loops": cycles.seam(motion) != "none",
        "humanoid": bool(roles),
        "roles": {role: skeleton.names[joint] for role, joint in roles.items()},
        "holds": [prop.name for prop in props_of(motion) if prop.is_held],
    }


def examine(motion: Motion, neutral: Motion | None, quality: Quality | None) -> dict[str, Any]:
    """The summary, and all that is measured."""
    return summarise(motion) | {
        "speed": round(travel_speed(motion), 3),
        "expressivity": expressivity.report(motion, neutral),
        "quality": quality and quality.report(),
    }


def table_row(action: str, motion: Motion, source: Motion | None) -> Row:
    """A clip's line in a batch's summary."""
    quality = quality_against(motion, source)
    return {
        "action": action,
        "duration": round(motion.duration, 3),
        "speed": round(travel_speed(motion), 3),
        "quality": GRADES[quality.verdict] if quality else "",
        "worst_metric": quality.worst if quality else "",
        "worst_time": quality.seconds(quality.worst) if quality else None,
        "share_of_limit": round(quality.findings[quality.worst].excess, 2) if quality else None,
    }


def worst_first(rows: list[Row]) -> list[Row]:
    order = ["failed", *GRADES[::-1], ""]
    return sorted(
        rows, key=lambda row: (order.index(row["quality"]), -(row["share_of_limit"] or 0), row["file"], row["action"])
    )
