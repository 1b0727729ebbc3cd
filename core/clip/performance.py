"""The frames of a clip that effects and the solver work on, and putting their result back into the whole."""

from dataclasses import dataclass, replace

from ..errors import MotionError
from . import cycles
from .calibration_frames import with_calibration_frames
from .edit import Edit
from .motion import Motion, cached
from .timing import TimeMap


@cached
def _closed(clip: Motion) -> Motion:
    return cycles.continued(clip, "leads_on", 0, 1)


@dataclass(frozen=True, eq=False)
class Performance:
    whole: Motion
    clip: Motion  # without the calibration frames. A loop ends with its first frame
    seam: cycles.Seam  # of the whole

    @staticmethod
    def of(motion: Motion, cyclic: str = "auto") -> "Performance":
        """`cyclic` is the setting of that name."""
        clip = motion.performance().as_one_off(cyclic == "no")
        if len(clip) < 2:
            raise MotionError(
                "The clip is only a calibration pose, so there is no motion to change. Choose a longer one."
            )
        seam = cycles.seam(clip)
        if seam == "none" and cyclic == "yes":
            seam = cycles.nearest_seam(clip)
        return Performance(motion, _closed(clip) if seam == "leads_on" else clip, seam)

    @property
    def clip_seam(self) -> cycles.Seam:
        return "none" if self.seam == "none" else "repeats"

    @property
    def start(self) -> float:
        """Seconds into the whole."""
        return self.whole.setup.calibration_frames / self.whole.rate

    def of_another(self, motion: Motion) -> Motion:
        """The same frames of a clip that has those of the whole."""
        first = self.whole.setup.calibration_frames
        clip = motion.take(slice(first, None)) if first else motion
        clip = clip.as_one_off(self.clip.loop_view.one_off)
        return _closed(clip) if self.seam == "leads_on" else clip

    def restored(self, edit: Edit) -> Edit:
        """An edit of the clip, as one of the whole."""
        edit = replace(edit, motion=edit.motion.as_one_off(False))
        edit = with_calibration_frames(self.whole, edit) if self.whole.setup.calibration_frames else edit
        return self._without_repeated_frame(edit) if self.seam == "leads_on" else edit

    def _without_repeated_frame(self, edit: Edit) -> Edit:
        result = edit.motion.take(slice(0, -1))
        time_map = edit.time_map and TimeMap(
            source=edit.time_map.source * self.whole.duration / edit.time_map.source[-1],
            result=edit.time_map.result * result.duration / edit.motion.duration,
        )
        return replace(edit, motion=result, time_map=time_map, same_poses=False)
