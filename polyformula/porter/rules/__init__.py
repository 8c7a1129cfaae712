"""How each part of R is written in Python, a file for each subject."""
