"""Influential rows and collinear columns."""
