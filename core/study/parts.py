"""What a study is made of."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from ..recipes.step import Step
from ..settings import setting
from .dots import Display
from .questions import Question

VERSION = 1
SAMPLE = "sample:"  # before the name of one of the sample's clips


@dataclass(frozen=True)
class StudyPlan:
    version: int = setting(VERSION, limits=(1, 1000), tip="Of the format")
    seed: int = setting(0, limits=(0, 2**31), tip="Decides the blind names, the orders and every control")
    folder: str = setting(".", tip="Where the clips are, from the study's file")
    lists: int = setting(1, limits=(1, 1000), tip="How many trial lists")
    actors_per_list: int | None = setting(
        None, limits=(1, 1000), tip="How many of each condition's actors a list shows. All, if left out"
    )
    title: str = setting("A study of movement", tip="The experiment's heading")
    instructions: str | None = setting(None, tip="What viewers read first. A few plain sentences, if left out")
    thanks: str | None = setting(None, tip="What viewers read last, such as where to send their file")
    finish_link: str | None = setting(
        None,
        tip="Where a button on the last screen leads, such as back to a recruiting site. {participant} is filled in",
    )


@dataclass(frozen=True)
class Words:
    number: str = setting("Your participant number or id:", tip="On the experiment's first screen")
    start: str = setting("Start", tip="The button under the instructions")
    go_on: str = setting("Continue", tip="The button under typed text, and after a reload or a paused video")
    loading: str = setting("Loading the videos...", tip="While they load")
    save: str = setting("Save the file again", tip="The button on the last screen")
    finish: str = setting("Finish", tip="The button to the `finish_link`")
    no_video: str = setting(
        "A video could not be loaded. Try again, or tell the person who invited you.", tip="If one does not arrive"
    )
    try_again: str = setting("Try again", tip="The button under that")
    save_so_far: str = setting("Save my answers so far", tip="The button beside it")


@dataclass(frozen=True)
class Condition:
    name: str = setting("", tip="What the tables call it")
    clips: tuple[str, ...] = setting(
        (), tip="Files, or `sample:walk` and its like. * matches anything, and {actor} and {action} are filled in"
    )
    actors: tuple[str, ...] = setting((), tip="What fills {actor}")
    answer: str | None = setting(None, tip="The right answer, where there is one: an option of a question")
    preset: str | None = setting(None, tip="A preset to apply")
    recipe: str | None = setting(None, tip="A recipe's file to apply")


@dataclass(frozen=True)
class Comparison:
    conditions: tuple[str, ...] = setting((), tip="The two conditions whose videos are shown one after the other")
    answer: str | None = setting(None, tip="The one of them that is the right answer, where there is one")


@dataclass(frozen=True)
class Stimulus:
    name: str  # blind
    condition: Condition
    actor: str
    action: str
    clip: Path
    steps: tuple[Step, ...]
    display: Display

    @property
    def video(self) -> str:
        return f"videos/{self.name}.mp4"

    @property
    def sample(self) -> str | None:
        """Which of the sample's clips it is, if it is no file."""
        return str(self.clip).removeprefix(SAMPLE) if str(self.clip).startswith(SAMPLE) else None


@dataclass(frozen=True)
class Pair:
    """Two stimuli in the order in which they are shown."""

    name: str  # blind
    comparison: Comparison
    shown: tuple[Stimulus, Stimulus]
    leader: Stimulus  # whose actor decides which lists have the pair
    parity: int  # whether it is the even or the odd lists that have this order


@dataclass(frozen=True)
class Study:
    plan: StudyPlan
    words: Words
    folder: Path
    stimuli: tuple[Stimulus, ...]
    questions: tuple[Question, ...]
    pairs: tuple[Pair, ...]  # if there are any, every trial is one
    described_in: tuple[Path, ...]  # its own file, and its recipes and presets


def blind_name(*facts: object) -> str:
    """It starts with a letter, or a spreadsheet might read it as a number."""
    return "s" + hashlib.sha256(repr(facts).encode()).hexdigest()[:10]
