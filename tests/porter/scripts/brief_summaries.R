# Short displays of fits and groups, and the parts that a script takes from them.
library(arm)
fit <- lm(mpg ~ wt + hp, mtcars)
display(fit)
display(fit, digits = 3, detail = TRUE)
display(lm(I(mpg * 1000) ~ wt + I(2 * wt), mtcars, weights = hp))
for (k in 1:2) display(glm(am ~ poly(wt, k), binomial, mtcars), detail = TRUE)
display(glm(carb ~ wt, quasipoisson, mtcars))
display(glm(mpg ~ wt, data = mtcars), digits = 3)

both <- aggregate(len ~ dose, ToothGrowth, function(x) c(mean = mean(x), sd = sd(x)))
both
both$len
both$len[, "mean"]
do.call(data.frame, both)
ranges <- aggregate(cbind(mpg, hp) ~ cyl, mtcars, range)
ranges$hp
ranges[1:2, ]
aggregate(mtcars$mpg, list(cyl = mtcars$cyl), summary)$x[, 1]

summary(aov(mpg ~ factor(cyl), mtcars))[[1]]["Residuals", "Mean Sq"]
mtcars[c("Mazda", "Valia", "Mazda RX4"), 1:2]

plot(sqrt(cars$speed), cars$dist)
abline(lsfit(sqrt(cars$speed), cars$dist), col = "blue")

long <- tidyr::pivot_longer(data.frame(m = 1:2, a = 3:4), a)
as.data.frame(dplyr::mutate(long, month = month.abb[m], letter = LETTERS[m]))
names(long)[2] <- "letters"
as.data.frame(dplyr::mutate(long, shown = toupper(letters)))
with(long, paste(letters, LETTERS[m]))

attach(data.frame(T = cars$speed, y = cars$dist))
coef(lm(y ~ I(T^2)))
