"""Strings, formats and printing."""
