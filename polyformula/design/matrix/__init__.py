"""From evaluated variables to the columns of a design matrix."""
