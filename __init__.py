"""Motion Style: change how a character moves, and keep what it does.

Importing the package does not import bpy, so the core and the command line work without Blender.
"""


def register() -> None:
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
