"""Tests of samples, which need no model."""
