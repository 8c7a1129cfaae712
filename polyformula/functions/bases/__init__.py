"""Columns that a model learns from its data: polynomials, splines and scaling."""
