"""What the benchmarks share. They need the real captures: see docs/figures.md."""

import os
import sys
import tempfile
from pathlib import Path

from motion_style.core.formats import files
from motion_style.core.recipes import runner
from motion_style.core.recipes.step import Step

CHECKOUT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("MOTION_STYLE_DATA", CHECKOUT.parent / "shared" / "data"))
sys.path += [str(DATA.parent / "tools"), str(CHECKOUT / "tests")]
SCRATCH = tempfile.TemporaryDirectory()


def run(source, *steps):
    return runner.run_on_file(source, [Step.parse(step) for step in steps])


def measured(source):
    """The clip as the independent measuring tool reads it from a BVH file."""
    import measure

    files.write(path := Path(SCRATCH.name, "clip.bvh"), source)
    return measure.read(path).cut(6)
