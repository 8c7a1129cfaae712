# Assignments, loops and pipes
1:3 -> up
a = b <- 2
assign("z", a + b)
c <- c(up, z); c
t <- t(c); t
lambda <- 0.5; in. <- 1; None <- 2; print <- 3; r <- cor(cars)[1, 2]
a.b <- 1; a_b <- 2
c(lambda, in., None, print, r, a.b, a_b)
`my value` <- 7
`my value` * 2

for (i in 1:0) print(i)
n <- 0
for (i in seq_len(n)) print("never")
for (name in names(cars)) cat(name, mean(cars[[name]]), "\n")
for (level in levels(iris$Species)) {
  if (level == "versicolor") next
  print(coef(lm(Sepal.Length ~ Petal.Length, iris[iris$Species == level, ])))
}
for (column in cars) print(range(column))
i <- 0
while (i < 10) {
  i <- i + 3
  if (i %% 2 == 0) break
}
i
repeat { i <- i / 2; if (i < 1) break }
i
grown <- c()
for (k in 1:3) grown[k] <- k^2
grown
fits <- list()
for (k in 1:2) fits[[k]] <- lm(dist ~ poly(speed, k), data = cars)
sapply(fits, AIC)
anova(fits[[1]], fits[[2]])
rows <- NULL
for (k in 1:2) rows <- rbind(rows, data.frame(k = k, half = k / 2))
rows
size <- if (nrow(cars) > 40) "large" else "small"
size
if (FALSE) print("no")
if (TRUE) 5

5 %/% 2; -5 %% 3; 2^-1; 1e5; 100000L; 1/0; -1/0; 0/0; TRUE + TRUE
5L / 2L; 1e15 + 2; 2^31; 10^(1:3); .1 + .2 == .3; 7 %in% 1:10
x <- 0
1 / x
(-8)^(1/3)
1:6 + c(0, 10)
-2^2
c(1, NA) > 0
"a" < "B"

library(magrittr)
cars |> subset(speed > 22) |> nrow()
cars |> lm(dist ~ speed, data = _) |> coef()
cars$dist %>% mean %>% round(1)
cars %>% lm(dist ~ speed, data = .) %>% summary() %>% .$r.squared
up %<>% rev
up

terms <- c("wt", "hp")
text <- paste("mpg ~", paste(terms, collapse = " + "))
coef(lm(as.formula(text), mtcars))
coef(lm(text, mtcars))
reformulate(terms, "mpg")
m <- matrix(1:6, 2, dimnames = list(c("a", "b"), NULL))
m[, 2] <- c(0, 0)
m["a", ]
diag(2)[2, ]
record <- list(id = 1, inner = list(v = c(1, 2.5)))
record$inner$v[2] <- 10
record[["id"]] <- NULL
str(record)
d <- head(cars, 3)
names(d)[2] <- "stopping"
d$flag[d$stopping > 3] <- "far"
d[d$speed == 7, "speed"] <- NA
d
levels(iris$Species)[1] <- "first"
table(iris$Species)
cat('it\'s "quoted"\t\\ \u00e9\n')
print(r"(C:\data)")
attributes(lm(dist ~ speed, cars))
attributes(data.frame(a = 1:2)); attributes(factor(1:2)); attributes(m); attributes(1)
head(cars[, 1:2, ], 1)
