"""Operators, mathematics and distributions, element by element."""
