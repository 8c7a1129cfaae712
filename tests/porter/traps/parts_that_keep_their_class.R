a <- anova(lm(mpg ~ wt + hp, mtcars))
a[1, ]
a[, 1:2]
a[1:2, c(1, 5)]
a["Df"]
a[2, "F value"]
as.numeric(a[1, 1:2])
l <- logLik(lm(mpg ~ wt, mtcars))
-2 * l
l - logLik(lm(mpg ~ 1, mtcars))
l * 1:2
