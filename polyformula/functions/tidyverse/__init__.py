"""What ports need of dplyr, tidyr and forcats, where pandas alone would give another result."""
