1e5
100 * 1000
5 %/% 2
-5 %% 3
2^10
2^0.5
(-8)^(1/3)
1/0
0/0
5L/2L
1e308 * 10
10^20
7 %/% 0
x <- 1:10
x[x > 5] <- 0
x
x[12] <- 1
x
x[-1]
x[c(-1,-2)]
x[0]
x[c(TRUE,FALSE)]
x[11]
x[2:1]
s <- c("a","b")
s[2] <- "long text"
s
f <- factor(s)
f[1] <- "long text"
f
levels(f)
levels(s)
for (v in f) print(v)
A <- matrix(c(2,1,1,3),2)
b <- c(1,2)
A %*% b
b %*% A
b %*% b
t(b)
b %*% t(b)
solve(A) %*% b
A * b
t(A) %*% A
fit <- lm(mpg ~ wt, mtcars)
b <- coef(fit)
b[1] + b[2] * 3
b[[2]]
b["wt"]
unname(b[1])
e <- resid(fit)
head(mtcars$mpg - e, 2)
sum(e[mtcars$am == 1])
res <- c()
for (i in 1:3) res[i] <- i^2
res
out <- list()
for (n in c("a","b")) out[[n]] <- nchar(n)
str(out)
M <- matrix(NA, 2, 2)
M[1, ] <- 1:2
M
