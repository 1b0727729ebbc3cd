"""What an effect that poses the body hands back. The runner retimes it, fits it to the world and solves it, once."""

from dataclasses import dataclass, fields

from ..clip.edit import Edit
from ..clip.motion import Motion
from ..clip.performance import Performance
from ..contact.foot_targets import FootTargets
from ..maths.vectors import Array
from ..solve.constraints import FootLock


@dataclass(frozen=True, eq=False)
class Proposal(Edit):
    """Its motion has the trunk, the arms and the path of the hips. With `feet`, its legs are not bent to them yet."""

    feet: FootTargets | None = None
    contacts: Array | None = None  # (frames, 2, 2): its footfalls, if they are not the input's
    lock: FootLock | None = None  # how its planted feet are held, whatever Keep Feet Planted says
    tempo: Array | float = 1.0  # how many times as fast it is to play on the ground: always, or at each frame
    exact_length: bool = False  # that tempo decides its length, even if flights must float for it
    same_footsteps: bool = False  # planted feet belong exactly where the input has them
    same_flight: bool = False  # jumps are to fall as they do in the input
    borrows: bool = False  # it has other clips' movement, so what the input touched is not to be touched again
    posed_arms: Array | None = None  # (frames, 2): where it has given a strike its own line, which is to stay
    may_change: Array | None = None  # (frames,): from 0, where the solver is to leave the pose alone, to 1
    finished: bool = False  # skip the constraint solve

    performance: Performance | None = None  # whose clip it is an edit of. `scope` sets that
    # For an effect that gives the clip another body.
    sizing: Edit | None = None  # the change of size and pace that led to that performance
    source: Motion | None = None  # the performance on the old body, whose touches are kept
    original: Motion | None = None  # the same in the world that is to be kept, if that is not just the source unscaled

    @staticmethod
    def of(edit: Edit) -> "Proposal":
        return edit if isinstance(edit, Proposal) else Proposal(**vars(edit))

    def as_edit(self) -> Edit:
        return Edit(**{field.name: getattr(self, field.name) for field in fields(Edit)})
