"""Binary FBX, from version 7."""
