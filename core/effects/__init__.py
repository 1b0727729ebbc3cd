"""Every effect, by its public name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from ..edit import Edit
from . import (
    bands,
    cartoon,
    child,
    components,
    denoising,
    expressivity,
    feet,
    joins,
    looping,
    marking,
    physics,
    posture,
    retiming,
    scaling,
    style,
    swaps,
)

EVERY_SCOPE = ("start", "end", "fade", "part", "bones", "cyclic", "keep_feet")
_WHOLE_CLIP = EVERY_SCOPE[3:]


@dataclass(frozen=True)
class Effect:
    name: str
    label: str
    settings: type
    run: Callable[..., Edit]
    # What it must see of a rig with constraints: only time, the keyed channels, or the evaluated pose.
    need: Literal["time", "channels", "world"]
    scope: tuple[str, ...] = ()  # which settings of the shared scope it takes
    takes_company: bool = False  # is also given its references and the scope's frames and joints
    part: str = "all"  # the body part that it changes unless told otherwise

    @property
    def summary(self) -> str:
        return " ".join((self.settings.__doc__ or "").split())


def _styling(name: str, settings: type, run: Callable[..., Edit]) -> Effect:
    return Effect(name, name.replace("_", " ").title(), settings, run, "world", EVERY_SCOPE, takes_company=True)


EFFECTS = {
    effect.name: effect
    for effect in (
        Effect("child", "Make Child", child.Child, child.child, "world"),
        Effect("scale", "Scale", scaling.Scale, scaling.scale, "time"),
        Effect("retime", "Retime", retiming.Retime, retiming.retime, "time"),
        Effect("trim", "Trim", retiming.Trim, retiming.trim, "time"),
        Effect("lock_feet", "Lock Feet", feet.LockFeet, feet.lock_feet, "world", ("start", "end", "fade", "cyclic")),
        Effect("mark_contacts", "Mark Contacts", marking.MarkContacts, marking.mark_contacts, "world"),
        Effect("denoise", "Denoise", denoising.Denoise, denoising.denoise, "channels", EVERY_SCOPE),
        Effect("retarget", "Retarget", style.Retarget, style.retarget, "world", takes_company=True),
        Effect("emphasize", "Emphasize", cartoon.Emphasize, cartoon.emphasize, "channels", EVERY_SCOPE),
        _styling("expressivity", expressivity.Expressivity, expressivity.expressivity),
        _styling("clone_expressivity", expressivity.CloneExpressivity, expressivity.clone_expressivity),
        Effect("transition", "Transition", joins.Transition, joins.transition, "world", takes_company=True),
        replace(_styling("overlay", joins.Overlay, joins.overlay), part="arms"),
        Effect("loop", "Loop", looping.Loop, looping.loop, "world"),
        Effect(
            "fix_physics",
            "Fix Physics",
            physics.FixPhysics,
            physics.fix_physics,
            "world",
            ("start", "end", "fade", "cyclic"),
        ),
        Effect("posture", "Posture", posture.Posture, posture.posture, "world", _WHOLE_CLIP),
        Effect("apply_style", "Saved Style", posture.ApplyStyle, posture.apply_style, "world", _WHOLE_CLIP),
        _styling("align_time", style.AlignTime, style.align_time),
        _styling("blend", style.Blend, style.blend),
        _styling("transfer_style", style.TransferStyle, style.transfer_style),
        _styling("synthesize", components.Synthesize, components.synthesize),
        replace(_styling("scale_bands", bands.ScaleBands, bands.scale_bands), need="channels"),
        _styling("swap_bands", bands.SwapBands, bands.swap_bands),
        replace(_styling("swap_joints", swaps.SwapJoints, swaps.swap_joints), part="upper_body"),
        _styling("swap_channels", swaps.SwapChannels, swaps.swap_channels),
        _styling("swap_components", components.SwapComponents, components.swap_components),
    )
}
