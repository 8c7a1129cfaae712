"""Least squares for several responses at once, and the tests of them together."""
