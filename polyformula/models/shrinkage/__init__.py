"""Fits that shrink their coefficients: the elastic net, and regression on components."""
