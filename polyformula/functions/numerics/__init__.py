"""Minima, roots and integrals of the user's own functions."""
