shaded <- function(x, ...) hist(x, col = "grey", ...)
shaded(cars$dist, xlab = "feet")
shaded(cars$speed)$counts
if (interactive()) print(1) else print(2)
