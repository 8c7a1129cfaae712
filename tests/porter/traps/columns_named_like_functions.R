d <- data.frame(len = c(2, 4, 9), cut = c(1, 5, 7), range = 3:1)
attach(d)
for (i in seq_along(len)) print(len[i] + range[i])
cut(cut, 2)
sapply(1:2, function(i) vcov(lm(len ~ cut))[i, i])
run <- function(f) f(len)
run(median)
tibble::as_tibble(d)[1, 1]
