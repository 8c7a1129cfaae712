"""Mixed models: `lmer` and `glmer`, and the engine that `lme` and `gls` share with them."""
