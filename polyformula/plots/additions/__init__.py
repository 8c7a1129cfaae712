"""What adds to the current plot: R's low-level functions."""
