mean.gap <- function(d, rows) mean(d$dist[rows]) - mean(d$speed[rows])
apply.to <- function(f, ...) f(cars, ...)
mean(apply.to(mean.gap, 1:5), trim = 0, na.rm = TRUE)
