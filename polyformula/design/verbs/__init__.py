"""R's functions that look names up within a data frame."""
