"""Minima and roots of the user's own functions."""
