# # A spreadsheet's trendline, redone
#
# A chart's "polynomial trendline" is a least-squares fit. This vignette gets the spreadsheet's
# numbers, and then what the chart leaves out. The data are US employment, in millions.

import matplotlib.pyplot as plt
import numpy as np

from polyformula import *

longley = dataset("longley")
year, employed = longley["Year"], longley["Employed"]

# ## The same numbers
#
# `=LINEST(y, x^{1,2}, TRUE, TRUE)` gives a block of five rows, with the highest power first:
# coefficients; standard errors; R-squared and the residual standard error; F and its degrees of
# freedom; the regression and residual sums of squares.

rprint(linest(employed, np.column_stack([year, year**2]), stats=True), digits=5)

# `lm` gives the same fit with labels:

trend = lm("Employed ~ Year + I(Year^2)", data=longley)
print(summary(trend))

# ## An equation that can be used
#
# A chart rounds its equation to a few decimals. With calendar years the terms are huge and nearly
# cancel, so the rounded equation can miss by more than the whole range of the data:

rounded = coef(trend).round(4).to_numpy()
rprint(rounded @ [1, 1960, 1960**2])
rprint(predict(trend, data_frame(Year=1960)))

# `equation` prints as many digits as it takes to give back the fitted values.

print(equation(trend))

# ## How far to trust it
#
# The square is not significant, so a line serves. A prediction band shows how far single years
# stray from it.

line = update(trend, ". ~ Year")
print(anova(line, trend))
plot_fit(line, interval="prediction", xlim=(1946, 1966))

# ![The line and its prediction band](figures/spreadsheet_trendline.png)

plt.show()
