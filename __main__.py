"""python -m motion_style"""

import sys

from .cli import main

sys.exit(main())
