"""Tables for a paper: models side by side, and what knitr, xtable and stargazer make."""
