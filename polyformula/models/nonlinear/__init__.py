"""Nonlinear least squares: `nls`, its summary and its tests."""
