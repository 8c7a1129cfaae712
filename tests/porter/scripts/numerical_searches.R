# Least squares and maximum likelihood by a general search.
loss <- function(b) sum((cars$dist - b[1] - b[2] * cars$speed)^2)
optim(c(0, 1), loss)
optim(c(a = 0, b = 1), loss, method = "BFGS", hessian = TRUE)
optim(c(0, 1), loss, control = list(maxit = 20))
optim(c(0, 1), loss, method = "BFGS", control = list(maxit = 2))
optim(c(0, 1), loss, control = list(reltol = 1e-12, parscale = c(10, 1)))
banana <- function(p) (2 - p[1])^2 + 50 * (p[2] - p[1]^2)^2
slope <- function(p) c(-2 * (2 - p[1]) - 200 * p[1] * (p[2] - p[1]^2), 100 * (p[2] - p[1]^2))
optim(c(-1, 1), banana)
optim(c(-1, 1), banana, method = "BFGS")
optim(c(-1, 1), banana, slope, method = "BFGS")[c("par", "counts")]
round(optim(c(-1, 1), banana, slope, method = "L-BFGS-B", upper = c(1, 3))$par, 4)
squares <- function(data, par) sum(abs(data$mpg - par[1] - par[2] * data$wt))
optim(par = c(30, -1), fn = squares, data = mtcars)
likelihood <- function(theta, y, X) sum(dbinom(y, 1, plogis(X %*% theta), log = TRUE))
found <- optim(c(0, 0, 0), likelihood, y = mtcars$am, X = cbind(1, mtcars$wt, mtcars$drat),
               method = "BFGS", control = list(fnscale = -1), hessian = TRUE)
found$par
round(sqrt(diag(solve(-found$hessian))), 3)
normal <- function(p) -sum(dnorm(cars$dist, p[1], exp(p[2]), log = TRUE))
optim(c(20, 2), normal)
round(optim(3, function(b) loss(c(0, b)), method = "Brent", lower = 0, upper = 9)$par, 6)

optimize(function(b) loss(c(0, b)), c(0, 10))
optimize(function(p) dbinom(7, 20, p), c(0, 1), maximum = TRUE)
optimize(function(x, k) abs(x - k)^1.5 + sin(x), lower = -3, upper = 4, k = 1)
uniroot(function(x) x^3 - 2, c(0, 2))
uniroot(function(x, a) exp(-x) - a * x, c(-5, 30), a = 0.3)
uniroot(function(q) pt(q, 4) - 0.975, lower = 0, upper = 100, tol = 1e-9)$root
uniroot(function(x) x - 1, c(1, 2))
