"""nlme's `gls` and `lme`, whose errors may be correlated or unequal."""
