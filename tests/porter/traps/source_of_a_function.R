f <- function(x) {
  x + 1  # one more
}
f
