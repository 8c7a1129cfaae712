"""A script among its files: its paths, its helpers, its book and its data."""
