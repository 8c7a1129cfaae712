"""What follows a fit: influence, analysis of variance, tests and model choice."""
