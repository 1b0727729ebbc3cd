"""The sizes of a child's traits, and how much of each is asked for."""

from dataclasses import dataclass, field

from ....settings import setting


@dataclass(frozen=True)
class Coefficients:
    """Fitted by benchmarks/child_fit.py to Kinder-Gator (Aloba et al. 2018). A gain is a share that is added."""

    hurry: float = 0.95  # how much of their time the arms' moves give to the holds
    arm_gain: float = 0.56  # of the arms' quick swing
    arm_trim: float = 0.15  # share of their slow movement that is taken away
    arm_lag: float = 0.29  # beats between the two arms
    arm_inequality: float = 0.13  # share by which one arm's moves are larger, and the other's smaller
    elbow_inequality: float = 0.28  # the same, of the elbows' bend
    elbow_opening: float = 0.09  # radians by which an elbow at a right angle is straighter
    arm_spread: float = 0.03  # radians by which hanging arms are held out
    arm_wander: float = 0.056  # radians by which a moving arm strays from the adult's course

    trunk_gain: float = 0.47
    trunk_drive: float = 0.084  # radians for an arm length of the wrists' movement
    twist_drive: float = 0.95  # the same, for turning the shoulders
    recoil: float = 0.088  # the same, against their quick movement
    abruptness: float = 0.85  # gain of the quick part of the trunk's and head's own movement
    head_gain: float = 0.77
    head_wander: float = 0.021  # radians

    knee_opening: float = 0.17  # radians by which a soft knee is straighter, in standing
    wander_gain: float = 1.6  # of the hips' level movement
    bounce_gain: float = 3.0  # of their rise and fall
    spring: float = 0.01  # leg lengths that they dip and rise with the hands
    tiptoe: float = 0.035  # leg lengths that they rise when a hand reaches up
    weight_shift: float = 0.04  # leg lengths to either side
    hip_drop: float = 0.067  # radians by which the unloaded hip drops
    loose_knee: float = 0.1  # radians by which the unloaded heel lifts
    stance: float = 0.081  # leg lengths by which the feet stand further apart
    scatter: float = 0.062  # leg lengths by which a step on the spot misses the adult's
    lift_gain: float = 1.9  # of the height of such a step


def _amount(tip: str) -> float:
    return setting(0.0, limits=(0, 12), neutral=0, tip=tip)


@dataclass(frozen=True)
class Manner:
    """How much of each difference, where 1 is a seven-year-old's."""

    sway: float = _amount("How much trunk and hips join in, and the weight shifts")
    bounce: float = _amount("How much the hips rise onto the toes and dip, and the feet lift")
    quickness: float = _amount("How much the arms hurry from hold to hold")
    stride: float = _amount("How much longer and wider the steps are for the legs")
    looseness: float = _amount("How far arms and head swing beyond their mark")
    unevenness: float = _amount("How lopsided it is, how much repeats differ, and how much the feet shift")
    seed: int = setting(0, limits=(0, 1_000_000), tip="Another number gives another unevenness")
    fitted: Coefficients = field(default_factory=Coefficients)
