X <- cbind(one = 1, x = c(0.5, 2, 4))
theta <- c(1, 2)
X[2, ]
X[2, 2]
X[, 2]
X[1, , drop = FALSE][, 1]
theta[2] <- theta[2] - 0.1 * (X[2, ] %*% theta - 3) * X[2, 2]
theta
(X[2, ] %*% theta) * X[2, 2]
rownames(X) <- c("a", "b", "c")
X[2, 2]
X[2, ]
X[, 1]
X[, 2][3]
X[2, ] <- X %*% theta %*% t(1) |> head(2)
X
m <- matrix(0, 2, 2)
m[1, ] <- diag(2) %*% theta
m
n <- nrow(X)
c(n > 2, n / 0, 0 / 0, n * 50000, NaN > 1, n - 0.5, Inf - Inf)
1L + c(a = 1L)[0]
c(a = 1L)[0] + 1L
counts <- cbind(a = c(1L, NA), b = 3:4)
c(class(airquality[1, 1]), class(airquality$Ozone[1]), class(counts[1, 1]), class(counts[, 2]))
z <- c(1, 2)
z[1] <- airquality$Ozone[5]
class(z)
