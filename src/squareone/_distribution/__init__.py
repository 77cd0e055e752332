"""The distribution of how long a game takes: one class for users, and what a game supplies."""

from .frozen import Distribution

__all__ = ["Distribution"]
