"""A fitted tree and its scores in words."""
