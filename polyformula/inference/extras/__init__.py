"""Small things that tutorials ask of a fit."""
