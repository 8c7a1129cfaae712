t <- function(x) x + 1
t(2)
c <- 3
c(c, 1)
mean <- 5
sapply(list(1:3), mean)
