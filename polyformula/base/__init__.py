"""Vectors, factors, frames, data sets, files and R's random numbers."""
