"""A fitted tree in other languages and formats. Each spells tree/conditions.py, and equals `predict` or refuses."""
