set.seed(1)
cor(rnorm(5), rnorm(5))
c(runif(1), {x <- runif(1); x}, runif(1))
rnorm(1, sd = runif(1), mean = runif(1))
x <- 1
c(x, x <- 5, x)
y <- z <- 2
y + z
(w <- 3)
