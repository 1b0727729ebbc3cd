"""Every effect, by its public name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ..edit import Edit
from . import retiming, scaling


@dataclass(frozen=True)
class Effect:
    name: str
    label: str
    settings: type
    run: Callable[..., Edit]
    # What it must see of a rig with constraints: only time, the keyed channels, or the evaluated pose.
    need: Literal["time", "channels", "world"]

    @property
    def summary(self) -> str:
        return " ".join((self.settings.__doc__ or "").split())


EFFECTS = {
    effect.name: effect
    for effect in (
        Effect("scale", "Scale", scaling.Scale, scaling.scale, "time"),
        Effect("retime", "Retime", retiming.Retime, retiming.retime, "time"),
        Effect("trim", "Trim", retiming.Trim, retiming.trim, "time"),
    )
}
