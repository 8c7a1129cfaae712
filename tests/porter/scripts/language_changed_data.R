# A fit goes back to its data as it is now
d <- mtcars
fit <- lm(mpg ~ wt, data = d)
d <- d[-(1:5), ]
update(fit)
d$power <- d$hp / d$wt
update(fit, . ~ . + power)
full <- lm(mpg ~ wt + qsec + drat + power, data = d)
d$unused <- 1
step(full, trace = 0)

x <- cars$speed; y <- cars$dist
line <- lm(y ~ x)
y <- sqrt(y)
update(line, . ~ . + I(x^2))
predict(line, data.frame(x = 10), interval = "confidence", se.fit = TRUE)

by.degree <- function(degree, data) {
  weights.used <- 1 / data$speed
  lm(dist ~ poly(speed, degree), data = data, weights = weights.used)
}
by.degree(2, cars)
centre <- function(v) v - mean(v)
coef(lm(dist ~ centre(speed), cars))
train <- 1:30
lm(dist ~ speed, cars[train, ])
lm(dist ~ speed, cars, subset = -train)
lm(cars$dist ~ cars[, 1])
lm(mpg ~ wt, subset(mtcars, cyl == 4))
with(mtcars, lm(mpg ~ hp))
with(mtcars, cor.test(mpg, hp))
with(mtcars, tapply(mpg, list(cyl, am), mean))
predict(line, data = data.frame(x = 3))[1:2]
class(fit); names(summary(fit))


lm(dist ~ speed, cars[-(1:5), ])
lm(dist ~ speed, cars[c(1:10, 20), ])
t.test(1:10, cars$speed[-c(1:2)])
lm(dist ~ speed, data = cars[cars$speed > 10 & !is.na(cars$dist), ])
lm(dist ~ speed, data = na.omit(cars[-which.max(cars$dist), c("speed", "dist")]))
shapiro.test(fit$residuals)
cor.test(cars[, 1], log(cars$dist))
influence(lm(dist ~ speed, cars[2:3, ]))$hat


library(emmeans)
lsmeans(lm(Sepal.Length ~ Species * Petal.Width, iris), ~Species, trend = "Petal.Width")
