"""Plots by which to judge a fit: its residuals, its terms, its response and its degree."""
