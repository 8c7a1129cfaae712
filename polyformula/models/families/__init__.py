"""R's families: a distribution for the response, and a link from its mean to the predictors."""
