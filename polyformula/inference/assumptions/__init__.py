"""Tests of what a linear model assumes."""
