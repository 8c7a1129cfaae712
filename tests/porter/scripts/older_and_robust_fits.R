library(MASS)
ridges <- lm.ridge(mpg ~ wt + hp + factor(cyl), mtcars, lambda = c(0, 0.5, 2, 10))
ridges
select(ridges)
ridges$coef
ridges$lambda[which.min(ridges$GCV)]
coef(ridges)[3, ]
ridges$scales
one <- lm.ridge(Ozone ~ ., data = airquality, subset = Month > 5, lambda = 3)
one
one$coef
one$GCV
c(one$kHKB, one$kLW, one$ym)

huber <- rlm(stack.loss ~ ., stackloss)
huber
summary(huber)
round(huber$w, 3)
vcov(huber)
sigma(huber)
predict(huber, stackloss[1:2, ])
summary(rlm(Ozone ~ Wind + factor(Month), data = airquality, psi = psi.bisquare))
rlm(Ozone ~ Wind, data = airquality, psi = psi.hampel, maxit = 2)
coef(summary(rlm(dist ~ speed, cars, subset = speed > 9)))
summary(rlm(dist ~ speed, cars[1:6, ], maxit = 90))

lsfit(airquality$Wind, airquality$Ozone)$coef
head(lsfit(as.matrix(mtcars[2:3]), mtcars$mpg, mtcars$wt, intercept = FALSE)$residuals)

axes <- prcomp(USArrests, center = TRUE, scale. = TRUE)
axes
summary(axes)
head(axes$x, 3)
plain <- prcomp(log(iris[, 1:4]))
plain$rotation[, 1:2]
plain$center
plain$scale
summary(prcomp(trees, scale = TRUE))$importance
predict(axes, newdata = tail(USArrests[4:1], 2))
head(predict(plain, iris), 2)
lmtest::coeftest(huber)
names(lsfit(cars$speed, cars$dist))
