library(lmtest); library(sandwich); library(car)
fit <- lm(mpg ~ wt, mtcars)
vcov <- vcovHC(fit)
coeftest(fit, vcov = vcov)
linearHypothesis(fit, "wt = 0", vcov. = vcov)$F
family <- "poisson"
counts <- glm(carb ~ wt, family = family, mtcars)
coef(counts)
family(counts)$link
mean <- mean(mtcars$mpg)
tapply(mtcars$mpg, mtcars$am, mean)
