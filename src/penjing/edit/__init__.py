"""Steering: change a fitted tree by hand, and search the splits at one of its nodes."""
