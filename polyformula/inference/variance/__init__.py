"""Analysis of variance beyond `anova`."""
