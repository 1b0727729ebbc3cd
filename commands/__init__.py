"""The command line's commands. Each module declares its own arguments."""
