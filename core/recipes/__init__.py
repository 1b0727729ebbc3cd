"""Steps, recipes and presets, and running them."""
