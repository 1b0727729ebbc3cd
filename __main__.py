"""python -m motion_style"""

import sys

from .cli import program

sys.exit(program())
