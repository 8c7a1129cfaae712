"""From a formula and data to the rows of a design matrix."""
