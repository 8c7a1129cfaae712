# # Polynomial regression, step by step
#
# Do exam scores rise in a straight line with the hours spent studying? This vignette simulates a
# class, lets cross-validation choose the degree of a polynomial, and reads the fitted curve.
#
# ## Simulate 50 students
#
# The random numbers are R's. `sample_kind="Rounding"` selects the sampler of R before 3.6, which
# older tutorials used.

import matplotlib.pyplot as plt
import numpy as np

from polyformula import *

set_seed(1, sample_kind="Rounding")
df = data_frame(hours=runif(50, 5, 15), score=50)
df["score"] = df["score"] + df["hours"] ** 3 / 150 + df["hours"] * runif(50, 1, 2)
rprint(head(df))

# ## Choose the degree
#
# A higher degree always fits the same rows better, so judge each degree on rows that it has not
# seen. Shuffle the students, cut them into ten folds, and hold out each fold in turn. The formula
# reads `degree` from the loop.

shuffled = df.loc[sample(len(df))]
folds = cut(seq(1, len(df)), breaks=10, labels=False)
mse = np.empty((10, 5))
for fold in range(1, 11):
    held_out = shuffled[folds == fold]
    for degree in range(1, 6):
        fit = lm("score ~ poly(hours, degree)", data=shuffled[folds != fold])
        errors = predict(fit, newdata=held_out) - held_out["score"]
        mse[fold - 1, degree - 1] = np.mean(errors**2)
rprint(mse.mean(axis=0))

# Degree 2 has the smallest held-out error. `select_degree` runs the same search in one call:

choice = select_degree("score ~ hours", data=shuffled, max_degree=5, folds=folds)
print(choice)
plot(choice)

# ![Training and held-out error by degree](figures/study_hours_degree.png)
#
# ## Read the quadratic
#
# With `raw=T`, the coefficients multiply plain powers of `hours`.

best = lm("score ~ poly(hours, 2, raw=T)", data=df)
print(summary(best))

# The linear coefficient is the slope at zero hours, far from the data, so its large p-value says
# little. The curve as a whole explains 93% of the variance. Ten hours of study predict about 72:

print(equation(best))
rprint(predict(best, data_frame(hours=10)))
plot_fit(best)

# ![The scores, the quadratic and its confidence band](figures/study_hours_fit.png)

plt.show()
