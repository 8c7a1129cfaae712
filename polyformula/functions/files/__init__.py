"""Paths and folders."""
