"""dplyr, tidyr, tibble and forcats to pandas."""
