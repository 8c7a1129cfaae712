g <- function(n) { s <- 0; for (i in seq_len(n)) { if (i %% 2 == 0) next; s <- s + i }; s }
g(10)
g(0)
mk <- function(k) function(x) x^k
sq <- mk(2)
sq(3)
sapply(1:3, mk(3))
switch("b", a=, b="AB", "other")
switch(3, "a", "b")
switch("z", a=1)
for (k in c("a","q")) print(switch(k, a="A", "dflt"))
i <- 0
while (TRUE) { i <- i + 1; if (i > 3) break }
i
repeat { i <- i - 1; if (i < 0) break }
i
x <- c(5, NA, 1)
if (is.na(x[2]) || x[2] > 1) print("y")
x[1] > 1 && x[2] > 1
x[3] > 1 && x[2] > 1
!x[1] > 3
n <- 0
for (i in 1:n) print(i)
for (i in seq_len(n)) print(i)
for (j in c()) print(j)
for (s in list(1, "a")) print(s)
total <- 0
add <- function(v) { total <<- total + v; invisible(total) }
add(1)
add(2)
total
print(add(3))
k <- 1
for (i in 1:200) k <- k * 2
k
