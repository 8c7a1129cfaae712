"""Plots on matplotlib, which loads on first use."""
