d <- data.frame(x = c(1.5, NA, 3), k = c(4L, NA, 2L), s = c("a", "b", "c"))
str(d[0, ])
str(d[c(1, 3), ])
str(d[1, ])
str(head(d, 1))
str(split(d, c(1, 2, 1))[[1]])
str(as.Date("2024-01-01")[0])
kept <- na.omit(d)
str(kept)
str(kept[2:1, ])
str(kept[, 1:2])
kept$z <- kept$x * 2
str(kept)
attr(kept, "na.action")
class(sapply(d[1:2], max))
k <- d$k
k[1] <- 3
class(k)
k <- d$k
k[2] <- nrow(d)
class(k)
str(findInterval(c(0, NA), c(0, 2)))
data.frame(w = matrix(0, 2, 0))
structure(c(TRUE, NA), note = "a")
items <- list(p = 1, q = 2)
items[4] <- NULL
items
items[[9]] <- NULL
length(items)
cat(NULL, 1, NULL, 2, "\n")
unlist(list(list(750), r = NULL))
substr(c(a = TRUE, b = FALSE), 1, 1)
toupper(c(a = "x"))
days <- as.Date(c("2024-01-15", "2024-01-01")) - as.Date("2024-01-01")
t(data.frame(k = 1:2, days))
c(TRUE, FALSE) %in% days
14 %in% days
isTRUE(all.equal(days, c(14, 0)))
names(rbind(d[0, ], list(1, 2L, "a")))
gaps <- c(NA, NaN)
gaps %% rev(gaps)
gaps - rev(gaps)
pmin(gaps, rev(gaps))
NA %% 0
sort(table(c(NA, NA)))
table(c("NaN", "a"))
summary(factor(c("a", NA), exclude = NULL)[c(1, NA, 2), drop = TRUE])
class(d$k[0])
as.list(kept[1, ])
union(c(a = 1), factor("b"))
table("a")[-1]
NaN * NA_integer_
class(setdiff(c(3L, NA), NA))
twice <- cbind(d[1], x = 0)
twice$m <- cbind(u = 1:3 / 4, v = 1)
twice
ncol(twice)
long <- data.frame(id = c(1, 1, 2, 2), time = c("a", NA, "a", "b"), y = 1:4)
reshape(long, direction = "wide")
counts <- table(u = c("a", "a", "b"), v = c("p", "q", "q"))
apply(counts, "v", sum)
prop.table(counts, "u")
isTRUE(all.equal(diag(2), matrix(c(1, 0, 0, 1), 2, dimnames = list(1:2, NULL))))
