# Functions: defaults, dots, closures and scope
rmse <- function(actual, predicted = mean(actual), digits = 3) {
  round(sqrt(mean((actual - predicted)^2)), digits)
}
rmse(cars$dist)
rmse(pred = 40, cars$dist, 1)
describe <- function(x, ..., label = "x") {
  cat(label, ":", mean(x, ...), sd(x, ...), "\n")
  invisible(length(x))
}
describe(airquality$Ozone, na.rm = TRUE, label = "ozone")
n <- describe(1:4)
n
(describe(1:3))

make.counter <- function(step = 1) {
  count <- 0
  function() {
    count <<- count + step
    count
  }
}
tick <- make.counter(2)
tick(); tick()
total <- 0
add <- function(x) total <<- total + x
add(3); add(4)
total

fact <- function(n) if (n <= 1) 1 else n * fact(n - 1)
fact(10)
fact(20)
sapply(1:4, \(k) k^2)
(function(a, b = a * 2) a + b)(3)
Map(function(a, b) a + b, 1:2, 3:4)
do.call(rbind, lapply(1:3, function(d) c(degree = d, r2 = summary(lm(dist ~ poly(speed, d), cars))$r.squared)))
Reduce(`+`, 1:5, accumulate = TRUE)
`%+%` <- function(a, b) paste(a, b)
"left" %+% "right"

# An argument is a copy
change <- function(d) {
  d$speed <- 0
  d[1, "dist"] <- -1
  head(d, 2)
}
change(cars)
head(cars, 2)
x <- 5
shadow <- function() { x <- x + 1; x }
shadow(); x

kind <- function(x) switch(class(x)[1], numeric = , integer = "number", factor = "groups", "other")
kind(1L); kind(iris$Species); kind("a")
switch(2, "a", "b", "c")
is.null(switch("z", a = 1))
sign.of <- function(x) {
  if (x < 0) return("negative")
  else if (x == 0) return("zero")
  "positive"
}
sapply(c(-1, 0, 2), sign.of)
both <- function(fit) list(coef = coef(fit), sigma = summary(fit)$sigma)
result <- both(lm(dist ~ speed, cars))
result
result$sig
names(result)
wrap <- function(f, ...) f(...)
wrap(paste, "a", "b", sep = "-")
count.arguments <- function(...) length(list(...))
count.arguments(1, "a", TRUE)
total.of <- function(...) sum(c(...))
total.of(1, 2, 3)
pick <- function(type = c("linear", "quadratic")) {
  type <- match.arg(type)
  type
}
pick(); pick("quad")
checked <- function(x) {
  stopifnot(is.numeric(x))
  if (any(x < 0)) stop("negative input")
  sqrt(x)
}
tryCatch(checked(-1), error = function(e) cat("Caught:", conditionMessage(e), "\n"))
checked(c(4, 9))
