"""Telling a rig's unit of length from how tall it stands."""

from ..clip.motion import Motion
from ..maths.vectors import length

ASSUMED_HEIGHT = 1.75  # metres
ASSUMED = "assumed"
UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "inch": 0.0254, "CMU": 0.0254 / 0.45}

# Metres of stature that make each unit believable. The metric ones are a hundredfold apart and may
# cover children and giants; the others would then claim nearly any number, so they cover adults.
_BELIEVABLE = {"m": (0.3, 5.0), "inch": (1.4, 2.1), "cm": (0.6, 3.0), "mm": (0.5, 3.0), "CMU": (1.35, 2.1)}
_BELIEVABLE_ON_CMU_SKELETON = (0.4, 2.4)


def unit_name(metres: float) -> str:
    return next((name for name, size in UNITS.items() if abs(metres / size - 1) < 1e-4), "custom")


def _has_cmu_skeleton(motion: Motion) -> bool:
    """CMU's rigs reach each thigh through a pelvis bone that starts at the root joint."""
    skeleton = motion.skeleton
    if skeleton.roles is None:
        return False
    links = [skeleton.parents[leg.upper] for leg in skeleton.roles.legs]
    return links[0] != links[1] and bool(length(skeleton.rest_translations[links]).max() < 1e-3 * skeleton.stature)


def infer_unit(motion: Motion) -> tuple[float, str]:
    """Metres in one unit of the source, and the unit's name."""
    height = motion.skeleton.stature / motion.setup.unit
    believable = dict(_BELIEVABLE)
    if _has_cmu_skeleton(motion):
        believable["CMU"] = _BELIEVABLE_ON_CMU_SKELETON
    for name, (shortest, tallest) in believable.items():
        if shortest <= height * UNITS[name] <= tallest:
            return UNITS[name], name
    return (ASSUMED_HEIGHT / height, ASSUMED) if height > 0 else (1.0, "m")
