"""Estimated marginal means and their contrasts, as the emmeans package gives them."""
