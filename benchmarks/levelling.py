"""How often a level capture is taken for a tilted or drifting one, and how well an added tilt is found."""

import numpy as np
from common import DATA

from motion_style.core.contact import drift
from motion_style.core.contact.feet import find_contacts
from motion_style.core.errors import MotionError
from motion_style.core.formats import files
from motion_style.core.maths import quat
from motion_style.core.maths.vectors import X, Z, angle_between

from support import acts

TILT = 10  # degrees
LARGEST_FILE = 6e6  # bytes

count, changed, errors = 0, [], []
for path in sorted(DATA.rglob("*")):
    if path.suffix.lower() not in (".bvh", ".amc", ".c3d", ".trc") or path.stat().st_size > LARGEST_FILE:
        continue
    try:
        motion = files.read(path).motion.performance()
    except MotionError:  # the data has damaged files too
        continue
    if not motion.skeleton.roles or len(motion) < 2:
        continue
    count += 1
    if drift.on_level_ground(motion)[1]:
        changed.append(path.name)
    tilted = acts.tilted(motion, X, TILT)
    if (up := drift.find_tilt(tilted, find_contacts(tilted))) is not None:
        errors.append(np.degrees(angle_between(up, quat.rotate(quat.about(X, np.radians(TILT)), Z))))
print(f"Of {count} captures, these are changed: {changed}")
print(f"A tilt of {TILT}° is found in {len(errors)}, off by {np.median(errors):.1f}° (at most {max(errors):.1f}°)")
