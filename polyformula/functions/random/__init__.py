"""R's random numbers: the same draws from the same seed."""
