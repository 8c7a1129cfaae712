shaded <- function(x, ...) hist(x, col = "grey", ...)
shaded(cars$dist, xlab = "feet")
shaded(cars$speed)$counts
