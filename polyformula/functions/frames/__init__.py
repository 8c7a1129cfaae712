"""Data frames, and joining values."""
