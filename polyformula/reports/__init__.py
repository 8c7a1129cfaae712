"""Results that print in R's layout and export their tables."""
