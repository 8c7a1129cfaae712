"""Factors, their contrasts and their tables."""
