"""`plot_fit`: the data with fitted curves or a fitted surface."""
