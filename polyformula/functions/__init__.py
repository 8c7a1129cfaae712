"""The R functions that a formula can call. `table.py` lists them all."""
