"""Least squares on blocks of rows. Knows no formula."""
