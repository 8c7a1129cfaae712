"""`--check`: run a script in R and its port in Python, in a scratch copy, and compare prints."""
