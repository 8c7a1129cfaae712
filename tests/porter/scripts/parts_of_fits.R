# Parts of a fit and of its call, and combinations of terms.
fit <- lm(mpg ~ wt + hp, mtcars)
fit$call$formula
fit$call$data
attr(terms(fit), "term.labels")
attr(terms(y ~ a * b - 1), "intercept")
summary(cars$dist, digits = 2)
summary(iris, digits = 2)

d <- mtcars[1:4, c("mpg", "wt", "hp")]
d$band <- predict(fit, d, interval = "confidence")
d
d$band[, "lwr"]

combn(4, 2)
combn(c("wt", "hp", "qsec"), 2, paste, collapse = " + ")
combn(c("wt", "hp", "qsec"), 2, simplify = FALSE)
table(integer(0))[2]

# A name that is first read in a loop, and set only after it.
for (k in 1:2) print(coef(lm(weight ~ poly(height, k), women))[[2]] * pi)
women$ratio <- women$weight / women$height
pi <- 3
max(women$ratio) * pi
