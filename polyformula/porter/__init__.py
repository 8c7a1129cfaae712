"""An R script to Python source: read it, translate it by the rules, and lay it out."""
