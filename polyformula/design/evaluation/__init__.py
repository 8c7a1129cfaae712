"""Evaluating R expressions on whole columns, and recording the steps for `predict`."""
