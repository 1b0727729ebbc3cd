"""Layout only."""

from . import gesture, joins, main, menus, presets, stack, style, tools

CLASSES = (
    main.MOTION_STYLE_PT_main,
    presets.MOTION_STYLE_PT_presets,
    main.MOTION_STYLE_PT_tools,
    tools.MOTION_STYLE_PT_preview,
    tools.MOTION_STYLE_PT_timing,
    tools.MOTION_STYLE_PT_staging,
    style.MOTION_STYLE_UL_references,
    style.MOTION_STYLE_PT_style,
    gesture.MOTION_STYLE_PT_gesture,
    joins.MOTION_STYLE_PT_joins,
    joins.MOTION_STYLE_PT_quality,
    tools.MOTION_STYLE_PT_cleanup,
    tools.MOTION_STYLE_PT_game,
    main.MOTION_STYLE_PT_rig,
    main.MOTION_STYLE_PT_files,
    stack.MOTION_STYLE_PT_steps,
    menus.MOTION_STYLE_MT_all,
)
MENU_ENTRIES = menus.ENTRIES
