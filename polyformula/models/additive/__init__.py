"""Smoothing splines, and additive models made of them and of local regressions."""
