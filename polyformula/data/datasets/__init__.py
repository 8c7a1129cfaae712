"""R's classic data sets and their loader."""
