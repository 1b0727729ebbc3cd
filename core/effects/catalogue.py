"""Every effect, by its public name."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..clip.edit import Edit
from ..clip.motion import Motion
from .base import Context, Effect, Settings
from .cleanup.denoise import Denoise, denoise
from .cleanup.hand_edits import HandEdits, hand_edits
from .cleanup.lock_feet import LockFeet, lock_feet
from .cleanup.mark_contacts import MarkContacts, mark_contacts
from .cleanup.physics import FixPhysics, fix_physics
from .cleanup.pin import Pinning, pin
from .game.mirror import Mirror, mirror
from .game.root_motion import RootMotion, root_motion
from .gesture.emphasize import Emphasize, emphasize
from .gesture.expressivity import CloneExpressivity, Expressivity, clone_expressivity, expressivity
from .join.loop import Loop, loop
from .join.overlay import Overlay, overlay
from .join.transition import Transition, transition
from .size.child import Child, child
from .size.retarget import Retarget, retarget
from .size.scale import Scale, scale
from .style.align_time import AlignTime, align_time
from .style.bands import ScaleBands, SwapBands, scale_bands, swap_bands
from .style.blend import Blend, blend
from .style.components import SwapComponents, Synthesize, swap_components, synthesize
from .style.limp import Limp, limp
from .style.posture import Posture, posture
from .style.saved_style import ApplyStyle, apply_style
from .style.swaps import SwapChannels, SwapJoints, swap_channels, swap_joints
from .style.transfer import TransferStyle, transfer_style
from .style.vary import Vary, vary
from .time.retime import Retime, Trim, retime, trim

_KEEPING = ("keep_feet", "keep_body", "clearance")
_EVERY_SCOPE = ("start", "end", "fade", "part", "bones", "cyclic", *_KEEPING)
_WHOLE_BODY = ("start", "end", "fade", "cyclic")


def _self_scoped(
    name: str, settings: type[Settings], run: Callable[[Motion, Settings, Context], Edit]
) -> Effect[Settings]:
    label = name.replace("_", " ").title()
    return Effect(name, label, settings, run, scope=_EVERY_SCOPE, keeps_to_scope=True)


_ALL: tuple[Effect[Any], ...] = (
    Effect("child", "Make Child", Child, child, resizes=True, reshapes=True, fades_itself=True, main="age"),
    Effect("scale", "Scale", Scale, scale, needs="time", resizes=True),
    Effect("retime", "Retime", Retime, retime, needs="time", fades_itself=True),
    Effect("trim", "Trim", Trim, trim, needs="time", cuts=True, of_one_clip=True),
    Effect("lock_feet", "Lock Feet", LockFeet, lock_feet, scope=_WHOLE_BODY),
    Effect("pin", "Pin", Pinning, pin, pins=True, fades_itself=True, of_one_clip=True),
    Effect("mark_contacts", "Mark Contacts", MarkContacts, mark_contacts, of_one_clip=True),
    Effect(
        "hand_edits",
        "Hand Edits",
        HandEdits,
        hand_edits,
        needs="channels",
        fades_itself=True,
        as_keyed=True,
        of_one_clip=True,
        sees_steps=True,
        in_menu=False,
    ),
    Effect("denoise", "Denoise", Denoise, denoise, needs="channels", scope=_EVERY_SCOPE, sees_steps=True),
    Effect("retarget", "Retarget", Retarget, retarget, retargets=True),
    Effect("mirror", "Mirror", Mirror, mirror, needs="channels", rearranges=True, sees_steps=True, main="about"),
    Effect(
        "root_motion",
        "Root Motion",
        RootMotion,
        root_motion,
        rearranges=True,
        adds_root=True,
        sees_steps=True,
        main="to",
    ),
    Effect("emphasize", "Emphasize", Emphasize, emphasize, needs="channels", scope=_EVERY_SCOPE),
    _self_scoped("expressivity", Expressivity, expressivity),
    _self_scoped("clone_expressivity", CloneExpressivity, clone_expressivity),
    Effect(
        "transition",
        "Transition",
        Transition,
        transition,
        cuts=True,
        judged_against_references=True,
        sees_steps=True,
        of_one_clip=True,
    ),
    replace(_self_scoped("overlay", Overlay, overlay), part="arms", sees_steps=True),
    Effect("loop", "Loop", Loop, loop, cuts=True, loops=True, sees_steps=True),
    Effect("fix_physics", "Fix Physics", FixPhysics, fix_physics, scope=_WHOLE_BODY),
    Effect("posture", "Posture", Posture, posture, scope=_EVERY_SCOPE, fades_itself=True),
    replace(_self_scoped("apply_style", ApplyStyle, apply_style), label="Saved Style", in_menu=False),
    _self_scoped("limp", Limp, limp),
    replace(_self_scoped("vary", Vary, vary), varies=True),
    _self_scoped("align_time", AlignTime, align_time),
    _self_scoped("blend", Blend, blend),
    _self_scoped("transfer_style", TransferStyle, transfer_style),
    _self_scoped("synthesize", Synthesize, synthesize),
    replace(_self_scoped("scale_bands", ScaleBands, scale_bands), needs="channels"),
    _self_scoped("swap_bands", SwapBands, swap_bands),
    replace(_self_scoped("swap_joints", SwapJoints, swap_joints), part="upper_body"),
    _self_scoped("swap_channels", SwapChannels, swap_channels),
    _self_scoped("swap_components", SwapComponents, swap_components),
)
EFFECTS = {effect.name: effect for effect in _ALL}
