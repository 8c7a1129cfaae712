"""Matrices: their shapes, and their algebra."""
