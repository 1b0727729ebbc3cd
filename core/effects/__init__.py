"""The effects, in families that do not import each other. `catalogue` lists them all."""
