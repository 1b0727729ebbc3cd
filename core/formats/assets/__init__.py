"""Characters in glTF and FBX files, edited where they lie: all that is not changed stays as its author wrote it."""
