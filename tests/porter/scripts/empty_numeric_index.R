x <- c(a = 1.5, b = 2.5)
none <- numeric(0)
x[none]
unname(x)[none]
x[none] <- 9
x
d <- data.frame(p = c(1.5, 2.5), q = c("u", "v"))
d[none, ]
d[none, "p"] <- 1
d
m <- matrix(1:4, 2)
m[none, ]
dim(m[, none])
