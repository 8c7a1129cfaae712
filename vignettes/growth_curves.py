# # A line or a curve of growth, when each chick has its own
#
# Fifty chicks were weighed every other day for three weeks. The data are R's `ChickWeight`, from
# Crowder and Hand (1990), *Analysis of Repeated Measures*. A chick that is heavy one day is heavy
# the next, so its weighings are not independent, and `lm` would be too sure of what it finds.
#
# ## A line for each chick
#
# On the log scale, a slope is a rate of growth. `(Time | Chick)` lets each chick have its own
# weight at hatching and its own rate.

import matplotlib.pyplot as plt
import numpy as np

from polyformula import *

chicks = dataset("ChickWeight")
line = lmer("log(weight) ~ Time + (Time | Chick)", data=chicks)
print(line)

# The typical rate is 7.5% a day, and the chicks' own rates spread about it by 2 points.
#
# ## Does growth slow down?
#
# The curve adds a square, and keeps the random slopes. `anova` fits both again by maximum
# likelihood, since REML does not compare different fixed effects.

curve = lmer("log(weight) ~ poly(Time, 2) + (Time | Chick)", data=chicks)
print(anova(line, curve))

# It does slow down. The equation is a typical chick's, in plain powers of time.

print(equation(curve))
plot_fit(curve)

# ![The weighings, with a typical chick's curve and its band](figures/growth_curves_fit.png)
#
# ## How the chicks differ

dotplot(ranef(curve))

# ![Each chick's intercept and slope, with intervals](figures/growth_curves_effects.png)
#
# The widest interval belongs to chick 18, which was weighed only twice. With so little of its own,
# its estimate leans on what the other chicks show.
#
# ## Does the diet matter?
#
# A diet is given to a chick, so the evidence is 50 chicks and not 578 weighings. Satterthwaite's
# degrees of freedom show that.

diets = lmer("log(weight) ~ poly(Time, 2) * Diet + (Time | Chick)", data=chicks)
print(emtrends(diets, "~ Diet", var="Time", at={"Time": 10}, lmer_df="satterthwaite"))

# ## Predictions
#
# For a chick in the study, a prediction uses its own effects. A new chick gets the typical curve.

new = data_frame(Time=21, Chick=["35", "24", "new"])
rprint(np.exp(predict(curve, new, allow_new_levels=True)), digits=3)

plt.show()
