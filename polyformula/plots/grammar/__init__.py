"""plotnine, made to draw what ggplot2 draws. It is imported only when a plot is made."""
