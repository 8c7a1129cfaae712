"""lm, glm and nls on the one solver, and the verbs that they share."""
