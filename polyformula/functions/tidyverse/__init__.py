"""The tidyverse's functions. Each verb takes any frame, and finds its groups on it."""
