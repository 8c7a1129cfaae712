# A frame that went elsewhere does not change with its variable
d <- cars; e <- (d); d$dist <- 0; mean(e$dist)
d <- cars; e <- if (TRUE) d else d; d$dist <- 0; mean(e$dist)
d <- cars; e <- invisible(d); d$dist <- 0; mean(e$dist)
d <- cars; e <- switch("a", a = d); d$dist <- 0; mean(e$dist)
d <- cars; e <- tryCatch(d, error = function(e) NULL); d$dist <- 0; mean(e$dist)
d <- head(cars, 2); e <- print(d); d$dist <- 0; e
kept <- cars; fetch <- function() kept; e <- fetch(); kept$dist <- 0; mean(e$dist)
# Whole numbers do not wrap round
product <- 1
for (i in 1:25) product <- product * i
product
x <- seq(10000, 50000, by = 10000); x * x * x * x * x
x <- 1:50; max((x^2)^2 * (x^2)^2 * (x^2)^2)
towns <- read.csv(text = "people\n150000\n2000000"); towns$square <- towns$people^2; towns$square^2
# Missing values in && and ||
x <- NA_real_; x > 1 && TRUE; x > 1 || FALSE; x > 1 || TRUE
x <- c(1, Inf); (x - x) > 0
# A mask that is longer than the vector
group <- NA; group[c(1, 5, 2) > 3] <- "high"; group
x <- c(a = 1); x[c(FALSE, TRUE, FALSE)] <- 2; x
# Names that mean two things
args <- 2; total <- function(...) sum(...) + args; total(1, 2)
use <- function(x, t) t(x); use(4, sqrt)
d <- data.frame(T = c(1, 2, 4), F = c(2, 3, 9)); with(d, T + F); subset(d, T > 1)
d[["absent"]]
for (i in 1:2) { print(nrow(women)); women <- head(women) }
attach(trees)
for (i in 1:2) { print(mean(Girth)); Girth <- Girth + 1 }
detach(trees)
same <- function(x) x; lambda <- same(1:2); a.b <- same(cbind(u = 3:4, v = 5:6))
cbind(lambda, a.b)
