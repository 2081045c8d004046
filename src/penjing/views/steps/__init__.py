"""The worked steps of one fit."""
