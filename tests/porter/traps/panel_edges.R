library(estimatr); library(fixest); library(plm); library(leaps); library(broom)
fit <- lm_robust(mpg ~ wt, mtcars, alpha = 0.1)
glance(fit)
tidy(fit)
tidy(fit, conf.int = TRUE)$conf.low
confint(fit)
confint(fit, level = 0.95)
lm_robust(mpg ~ wt, mtcars, fixed_effects = ~carb)$std.error
feols(mpg ~ 1 | cyl | wt ~ disp + hp, mtcars, cluster = ~cyl)
data(Grunfeld)
summary(plm(inv ~ value - 1, Grunfeld, model = "pooling"))$r.squared
summary(plm(inv ~ value - 1, Grunfeld, model = "fd"))$r.squared
coef(regsubsets(mpg ~ wt + hp + qsec + drat, mtcars, force.in = 3), 2)
