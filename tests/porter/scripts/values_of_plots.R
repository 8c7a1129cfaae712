# What plots print, and what they give when their value is used.
fit <- lm(mpg ~ wt + hp, mtcars)
pairs(cars)
pairs(mtcars[1:6])
x <- plot(cars)
x
print(plot(fit, 1))
print(abline(h = 1))
sapply(1:2, function(i) plot(1:i))
apply(cars, 2, qqline)
plot(cars) + abline(h = 3)
b <- plot(factor(mtcars$cyl), mtcars$mpg)
b$n
(termplot(fit))
(plot(table(mtcars$cyl)))
(axis(1, 4:5))
