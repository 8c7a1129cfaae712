x <- c(a=1,b=2)
y <- x
y["c"] <- 3
x
y
z <- y
z[2] <- 10
y
z
m <- matrix(1:6, 2)
k <- m
k[1,1] <- 100L
m
k
r <- m[1,]
m[1,2] <- 0L
r
d <- data.frame(a=c(1,2,3), b=c(4,5,6))
v <- d$a
d[1,"a"] <- 99
v
d
d$a[2] <- 7
v
w <- d[, "b"]
d$b[1] <- 0
w
l <- list(a=1:3)
l2 <- l
l2$b <- 2
l
l2$a[2] <- 10L
l
l2
d <- cars[1:3,]
L <- list(d=d)
e <- L$d
e$z <- 1
L$d
d$q <- 2
L
x <- c(1,2,3)
f <- function() x
y <- f()
x[1] <- 5
y
acc <- list()
for (i in 1:2) { x[i] <- 0; acc[[i]] <- x }
acc
