"""A formula as it is written: its terms, before any data."""
