library(dplyr); library(magrittr)
# A chain that starts with %<>% assigns its last stage.
d <- mtcars
d %<>% filter(cyl == 4) %>% summarise(m = mean(mpg))
d
e <- head(cars, 2)
e$dist %<>% log %>% round(1) %>% rev
e
1:3 %>% sapply(function(.) . + 1)
# The value is printed after `finally`.
tryCatch(10 / 2, error = function(e) NA, finally = cat("done\n"))
tryCatch(stop("no"), error = function(e) "caught", finally = cat("done\n"))
tryCatch({ x <- 1; print(x) }, finally = cat("done\n"))
# Names in the dots keep their spelling.
option <- function(...) list(...)$na.rm
option(na.rm = TRUE)
labels_of <- function(...) names(c(...))
labels_of(a.b = 1, class = 2, lambda = 3)
average <- function(x, ...) mean(x, ...)
average(c(1, NA), na.rm = TRUE)
i <- 1
y <- c(0, 0, 0)
y[i <- i + 1] <- i
y
add <- function(a, b) a + b
tryCatch(add(1), error = function(e) "b is missing")
