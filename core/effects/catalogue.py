"""Every effect, by its public name. Its code is loaded when it is first asked for, so that a command starts quickly."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Any

from .base import Effect

_KEEPING = ("keep_feet", "keep_body", "clearance")
_EVERY_SCOPE = ("start", "end", "fade", "part", "bones", "cyclic", *_KEEPING)
_WHOLE_BODY = ("start", "end", "fade", "cyclic")
_A_RANGE = ("start", "end", "fade")
_STAGES = {"stages": True, "of_one_clip": True}
_SELF_SCOPED = {"scope": _EVERY_SCOPE, "keeps_to_scope": True}
_CHANGES_STRIDE = _SELF_SCOPED | {"world": "auto"}

# The release in which an effect's method last changed, where that was not 0.3.0. Older steps are out of date.
_REVISED = dict.fromkeys(("scale", "retime", "trim", "mark_contacts"), "0.1.0") | dict.fromkeys(
    ("mirror", "root_motion"), "0.2.0"
)

_DECLARED: dict[str, tuple[str, dict[str, Any]]] = {}


def _declare(name: str, settings: str, **traits: Any) -> None:
    """`settings` is its class, in the module that has a function of its name. `traits` are the fields of Effect."""
    _DECLARED[name] = (
        settings,
        {"label": name.replace("_", " ").title(), "revised": _REVISED.get(name, "0.3.0")} | traits,
    )


_declare(
    "child",
    "size.child.Child",
    label="Make Child",
    resizes=True,
    reshapes=True,
    fades_itself=True,
    main="age",
    world="auto",
)
_declare("scale", "size.scale.Scale", needs="time", resizes=True, world="scale")
_declare("retime", "time.retime.Retime", needs="time", fades_itself=True)
_declare("trim", "time.retime.Trim", needs="time", cuts=True, after_staging=True, of_one_clip=True)
_declare("lock_feet", "cleanup.lock_feet.LockFeet", scope=_WHOLE_BODY)
_declare("pin", "cleanup.pin.Pinning", pins=True, fades_itself=True, after_staging=True, of_one_clip=True)
_declare("mark_contacts", "cleanup.mark_contacts.MarkContacts", after_staging=True, of_one_clip=True)
_declare(
    "hand_edits",
    "cleanup.hand_edits.HandEdits",
    needs="channels",
    fades_itself=True,
    as_keyed=True,
    after_staging=True,
    of_one_clip=True,
    sees_steps=True,
    in_menu=False,
)
_declare("follow", "staging.follow.Follow", **_STAGES, fits_range=True)
_declare("adapt", "staging.adapt.Adapt", **_STAGES, label="Adapt to Set")
_declare("look_at", "staging.look_at.LookAt", **_STAGES, scope=_A_RANGE)
_declare("hold_hands", "staging.hold_hands.HoldHands", **_STAGES, scope=_A_RANGE)
_declare("denoise", "cleanup.denoise.Denoise", needs="channels", scope=_EVERY_SCOPE, sees_steps=True)
_declare("retarget", "size.retarget.Retarget", retargets=True, after_staging=True, world="auto")
_declare("mirror", "game.mirror.Mirror", needs="channels", rearranges=True, mirrors=True, sees_steps=True, main="about")
_declare("stagger", "game.stagger.Stagger", rearranges=True, sees_steps=True)
_declare(
    "root_motion",
    "game.root_motion.RootMotion",
    rearranges=True,
    adds_root=True,
    after_staging=True,
    sees_steps=True,
    main="to",
)
_declare("set_speed", "game.set_speed.SetSpeed", scope=("cyclic",), keeps_to_scope=True)
_declare(
    "match_set",
    "game.match_set.MatchSet",
    matches=True,
    sees_steps=True,
    rearranges=True,
    after_staging=True,
    of_one_clip=True,
    in_menu=False,
)
_declare("emphasize", "cartoon.emphasize.Emphasize", needs="channels", scope=_EVERY_SCOPE, snaps=True)
_declare(
    "cartoon_timing",
    "cartoon.timing.CartoonTiming",
    scope=(*_WHOLE_BODY, "part", "bones", "keep_body", "clearance"),
    keeps_to_scope=True,
    needs="channels",
    snaps=True,
)
_declare(
    "follow_through",
    "cartoon.follow_through.FollowThrough",
    scope=(*_WHOLE_BODY, "part", "bones"),
    needs="channels",
    keeps_to_scope=True,
    after_staging=True,
    reads_every_bone=True,
    label="Follow-Through",
)
_declare("hands", "gesture.hands.Hands", scope=_A_RANGE, main="pose")
_declare("expressivity", "gesture.expressivity.Expressivity", **_SELF_SCOPED)
_declare("clone_expressivity", "gesture.expressivity.CloneExpressivity", **_SELF_SCOPED)
_declare(
    "transition",
    "join.transition.Transition",
    cuts=True,
    judged_against_references=True,
    sees_steps=True,
    of_one_clip=True,
)
_declare("overlay", "join.overlay.Overlay", **_SELF_SCOPED, part="arms", sees_steps=True)
_declare("loop", "join.loop.Loop", cuts=True, loops=True, fits_range=True, after_staging=True, sees_steps=True)
_declare("fix_physics", "cleanup.physics.FixPhysics", scope=_WHOLE_BODY)
_declare("simulate", "cleanup.simulate.Simulate", scope=_EVERY_SCOPE, main="stiffness")
_declare("posture", "style.posture.Posture", scope=_EVERY_SCOPE, fades_itself=True, world="auto")
_declare("apply_style", "style.saved_style.ApplyStyle", **_CHANGES_STRIDE, label="Saved Style", in_menu=False)
_declare("elder", "style.elder.Elder", **_CHANGES_STRIDE, label="Make Elder", main="age")
_declare("limp", "style.limp.Limp", **_CHANGES_STRIDE)
_declare("vary", "style.vary.Vary", **_CHANGES_STRIDE, varies=True)
_declare("align_time", "style.align_time.AlignTime", **_SELF_SCOPED)
_declare("blend", "style.blend.Blend", **_CHANGES_STRIDE)
_declare("transfer_style", "style.transfer.TransferStyle", **_CHANGES_STRIDE)
_declare("synthesize", "style.components.Synthesize", **_CHANGES_STRIDE)
_declare("scale_bands", "style.bands.ScaleBands", **_SELF_SCOPED, needs="channels")
_declare("swap_bands", "style.bands.SwapBands", **_SELF_SCOPED)
_declare("swap_joints", "style.swaps.SwapJoints", **_CHANGES_STRIDE, part="upper_body")
_declare("swap_channels", "style.swaps.SwapChannels", **_SELF_SCOPED)
_declare("swap_components", "style.components.SwapComponents", **_SELF_SCOPED)


@cache
def _loaded(name: str) -> Effect[Any]:
    place, traits = _DECLARED[name]
    module_name, _, settings = place.rpartition(".")
    module = import_module(f".{module_name}", __package__)
    return Effect(name, settings=getattr(module, settings), run=getattr(module, name), **traits)


class _Catalogue(Mapping[str, Effect[Any]]):
    def __getitem__(self, name: str) -> Effect[Any]:
        return _loaded(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_DECLARED)

    def __len__(self) -> int:
        return len(_DECLARED)


EFFECTS = _Catalogue()
