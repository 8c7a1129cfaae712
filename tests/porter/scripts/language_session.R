# Options are saved and restored by name
old <- options(digits = 3, contrasts = c("contr.sum", "contr.poly"), na.action = na.omit)
coef(lm(breaks ~ wool, warpbreaks))
options(scipen = 9)
options(old)
coef(lm(breaks ~ wool, warpbreaks)) / 1e7
options(scipen = 0, max.print = 1e6)
briefly <- function(x) {
  # only for this print
  old <- options(digits = 2)
  on.exit(options(old))
  print(x) # in two digits
  x * 2
}
briefly(pi)
# Arguments that R's methods pass over
fit <- glm(am ~ wt, binomial, mtcars)
predict(fit, data.frame(wt = 3), interval = "confidence", level = 0.9, type = "resp")
fit <- lm(dist ~ speed, cars)
predict(fit, data.frame(speed = 3), na.rm = TRUE, se = TRUE)$se.fit
summary(fit, digits = 2)$sigma
confint(fit, method = "Wald")
# ifelse has the names of its test, and draws only for a branch that it takes
head(ifelse(mtcars$am == 1, mtcars$mpg, 0))
for (i in 1:4) print(ifelse(runif(1) < 0.5, rnorm(1), rnorm(1, 10)))
ifelse(c(1, 2) > 0, 1, rnorm(2)); runif(1)
limits <- confint(fit)[2, ]
c(covers = limits[1] < 4 && 4 < limits[2])
# update reads the data as it was written
rows <- 1:30
part <- lm(dist ~ speed, cars[rows, ])
rows <- 1:10
coef(update(part, . ~ .))
# Functions
labelled <- function(x, label) if (x > 5) paste(label, x) else x
labelled(2)
inverse <- function(m) tryCatch(solve(m), error = function(e) { cat("singular\n"); return(NA) })
inverse(matrix(0, 2, 2))
library(magrittr)
cars %$% cor(speed, dist)
plot(mpg ~ wt, mtcars, col = am + 1)
scaled <- function(data, k) k * mean(data$dist)
sapply(1:2, scaled, data = cars)
tapply(c(1, 2), c("a", "b"), scaled, da = cars)
read.table(textConnection("a b\n1 2"), header = TRUE)
# Packages from a list
wanted <- c("MASS", "purrr", "stringr")
invisible(lapply(wanted, library, character.only = TRUE))
dim(Boston)
str_detect(c(map_chr(1:2, ~ paste("a", .x)), NA), "2$")
