tools <- list(n = 2, twice = function(x = 1) {2 * x})
tools$twice
tools$twice(4)
tools$n
