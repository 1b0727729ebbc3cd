"""Every effect, by its public name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ..edit import Edit
from . import denoising, feet, marking, retiming, scaling

EVERY_SCOPE = ("start", "end", "fade", "part", "bones", "cyclic", "keep_feet")


@dataclass(frozen=True)
class Effect:
    name: str
    label: str
    settings: type
    run: Callable[..., Edit]
    # What it must see of a rig with constraints: only time, the keyed channels, or the evaluated pose.
    need: Literal["time", "channels", "world"]
    scope: tuple[str, ...] = ()  # which settings of the shared scope it takes
    filters_in_time: bool = True  # keeps every frame where it is, so a loop can be given its neighbouring cycles

    @property
    def summary(self) -> str:
        return " ".join((self.settings.__doc__ or "").split())


EFFECTS = {
    effect.name: effect
    for effect in (
        Effect("scale", "Scale", scaling.Scale, scaling.scale, "time"),
        Effect("retime", "Retime", retiming.Retime, retiming.retime, "time"),
        Effect("trim", "Trim", retiming.Trim, retiming.trim, "time"),
        Effect("lock_feet", "Lock Feet", feet.LockFeet, feet.lock_feet, "world", ("start", "end", "fade", "cyclic")),
        Effect("mark_contacts", "Mark Contacts", marking.MarkContacts, marking.mark_contacts, "world"),
        Effect("denoise", "Denoise", denoising.Denoise, denoising.denoise, "channels", EVERY_SCOPE),
    )
}
