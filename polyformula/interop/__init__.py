"""Bridges to neighbouring libraries and to reports."""
