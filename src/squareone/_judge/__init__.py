"""Checks other people's programs against the spec."""
