"""Robust covariances, and tests of coefficients."""
