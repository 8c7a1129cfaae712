"""Econometric fits: robust errors by default, instruments, absorbed effects and panels."""
