"""The plots of data that start a panel: R's high-level functions."""
