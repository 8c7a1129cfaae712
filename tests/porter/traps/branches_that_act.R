# ifelse() computes only the branches that it needs, so beginners use it as `if`.
p <- 0.01
ifelse(p < 0.05, print("reject"), print("keep"))
ifelse(p < 0.05, x <- 1, x <- 2)
x
ifelse(x > 0, x <- -1, x <- 5)
x
verdict <- function(p) ifelse(p < 0.05, return("small"), return("large"))
c(verdict(0.01), verdict(0.5))
n <- 0
for (i in 1:5) { ifelse(i > 3, next, 0); n <- n + 1 }
n
v <- numeric(4)
for (i in 1:4) ifelse(i > 2, v[i] <- 1, v[i] <- -1)
v
k <- 0
count <- function() k <<- k + 1
twice <- function() count() + count()
ifelse(TRUE, 1, twice())
k
ifelse(c(TRUE, FALSE), print("both"), print("run"))
ifelse(NA, print(1), print(2))
ifelse(TRUE, 1, stop("never"))
# An argument that acts is right where the function uses it at once.
report <- function(m) { b <- coef(m); cat("Slope\n"); b[2] }
report(step(lm(dist ~ speed, cars)))
titled <- function(m) { cat("Slope\n"); coef(m)[2] }
titled(step(lm(dist ~ speed, cars), trace = 0))
# The value of an assignment is its right side.
d <- head(cars, 2)
y <- d$label <- "a"
y
w <- v[2:3] <- 2 * x
w
last <- function(d) d$z <- 5
print(last(d))
# Two columns of text keep their own strings.
d <- data.frame(a = c("p", NA, "r"), b = c("x", "y", "z"))
ifelse(is.na(d$a), d$b, d$a)
d$a[2:3] <- d$b[2:3]
d
