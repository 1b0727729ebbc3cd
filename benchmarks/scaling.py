"""Forward kinematics against Blender, the scaling law, and gravity."""

import bpy
from common import DATA
from real_data.test_captures import flight_acceleration
from real_data.test_rigs import CAPTURES, RIGS, law_error, read_error

from motion_style import api
from motion_style.core.formats import files

from support import clips

reading, law = [], []
for name in [*(f"rigs/{rig}" for rig in RIGS), *CAPTURES]:
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = api.import_motion(DATA / name).rig
    reading.append(read_error(rig))
    law.append(law_error(rig))
adult = files.read(DATA / "cmu/bvh/01_01.bvh").motion
print(
    f"{len(law)} rigs: kinematics within {1000 * max(reading):.3f} mm, law within {100 * max(law) / 1.22:.3f}% of "
    "height"
)
print(
    f"flight: {flight_acceleration(adult):.2f} m/s² before, {flight_acceleration(clips.run(adult, 'scale')):.2f} after"
)
