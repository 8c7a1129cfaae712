"""Least squares: `lm`, its summary and its sequential analysis of variance."""
