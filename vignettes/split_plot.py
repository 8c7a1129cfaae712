# # A split-plot trial, from its file to its contrasts
#
# Three varieties of oats were sown on whole plots, in six blocks. Each plot was split in four, for
# four amounts of nitrogen. The data are from Yates (1935), *Complex experiments*, as MASS has them.
#
# ## The file

from pathlib import Path

import matplotlib.pyplot as plt

from polyformula import *

oats = read_csv(Path(__file__).with_name("oats.csv"))
oats["nitrogen"] = ordered(oats["nitrogen"])
rprint(head(oats, 5))

# Nitrogen was read as a number. As an ordered factor it gets a mean for each amount, and contrasts
# that are trends.
#
# ## An error for each size of plot
#
# Varieties differ between whole plots, so they must be judged by how whole plots vary. `Error()`
# says so, and `split` gives the straight-line effect of nitrogen a test of its own.

fit = aov("yield ~ variety * nitrogen + Error(block/variety)", data=oats)
print(summary(fit, split={"nitrogen": {"line": 1, "bend": [2, 3]}}))

# Yield rises with nitrogen, and nothing shows that the rise bends or depends on the variety. Nor do
# the varieties clearly differ, though with `+ block` in place of `Error()` they would seem to.
#
# ## Which amounts differ
#
# Marginal means average over the varieties. Their intervals include the variation between blocks,
# which cancels in a difference, so judge by the differences and not by overlap.

means = emmeans(fit, "~ nitrogen")
print(means)
steps = pairs(means, reverse=True, infer=True)
print(steps)

# Every pair differs but the two largest amounts. `steps.to_markdown()` and `steps.to_latex()` give
# the table for a report, and `tidy(steps)` gives a frame.
#
# ## The picture

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
emmip(fit, "variety ~ nitrogen", xlab="Nitrogen (cwt an acre)", ylab="Mean yield", ax=left)
plot(steps, xlab="Gain in yield", ylab="", ax=right)

# ![Mean yields by variety, and the differences between amounts](figures/split_plot.png)

plt.show()
