"""A marker in the action wherever another clip takes over."""

from ....core.clip import timeline
from ....core.recipes.step import caption
from ...convert.ruler import Ruler
from ...data import paths
from ...history.history import History

_MOST_BYTES = 63  # of a name in Blender


def _name(join: timeline.Join) -> str:
    return paths.shortened(f"Join {caption(join.clip)}", _MOST_BYTES)


def place(history: History, old: timeline.Timeline, new: timeline.Timeline) -> None:
    markers = history.track.action.pose_markers
    earlier = {_name(join) for timing in old for join in timing.joins if not join.is_hold}
    for marker in [marker for marker in markers if marker.name in earlier]:
        markers.remove(marker)
    for join in timeline.joins_in(new):
        ruler = Ruler.of(history.rig, history.track)
        if ruler.first < (frame := round(float(ruler.frames(join.at)))) < ruler.last:
            markers.new(_name(join)).frame = frame
