# An integer's NA makes no doubles into integers, whatever the index.
price <- c(100000, 200000, 300000)
id <- c(3, 1, 2)
price[which(id == 1)] <- match("z", c("a", "b"))
price
m <- matrix(1e5 * 1:4, 2)
m[sqrt(4), ] <- c(1L, NA)
m
m[1, ] <- c(NA, 2L)
typeof(m)

# Doubles that are put into a long vector of integers make it doubles.
n <- 11000
x <- rep(NA_integer_, n)
for (i in 1:20) x[i] <- 1e5
head(x, 2)
y <- c(seq_len(n - 1), NA)
for (i in 1:20) y[i / 1] <- 1e5
head(y, 2)

# Integers keep it integers, to its last NA.
counts <- rep(NA_integer_, n)
for (i in 1:n) counts[i] <- 100000L
class(counts)
tail(counts, 2)

# A part of long integers is integers, though it holds no NA.
M <- matrix(c(NA, 2:3000) * 100L, ncol = 3)
M[1000, ]
M[nrow(M) / 1, 1]
v <- c(2:3000, NA) * 100L
v[999]
(v / 2)[1999]
d <- data.frame(v = v)
d[999, "v"]
d$v[999]

set.seed(1)
rates <- c(0.2, 0.4)
c(rpois(1, lambda = 2), rpois(1, rates[1] * 10))
