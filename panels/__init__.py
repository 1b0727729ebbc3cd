"""Layout only."""

from . import add_step, main, menus, presets, references, tools

CLASSES = (
    *add_step.CLASSES,
    presets.MOTION_STYLE_PT_gallery,
    main.MOTION_STYLE_PT_main,
    tools.MOTION_STYLE_PT_check,
    references.MOTION_STYLE_UL_references,
    references.MOTION_STYLE_PT_references,
    tools.MOTION_STYLE_PT_rig,
    tools.MOTION_STYLE_PT_batches,
    tools.MOTION_STYLE_PT_research,
    menus.MOTION_STYLE_MT_all,
)
MENU_ENTRIES = menus.ENTRIES
