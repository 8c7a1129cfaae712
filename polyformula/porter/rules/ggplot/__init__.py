"""ggplot2 to plotnine. `r.ggplot` does the rest when the plot is drawn."""
