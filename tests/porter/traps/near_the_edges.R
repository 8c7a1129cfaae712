# Close kin of other traps, which must still port.
library(stringr); library(dplyr)
sub("(in|inch)(ches)?", "", "5inches")
sub("(Mr|Mrs)\\.? *", "", "Mrs. Smith")
str_replace_all("a-b$c 1", "[^[:alnum:][:space:]]", "")
str_detect(c("a", "1"), "[:digit:]")
f <- factor(c("a", "b"))
out <- c()
for (i in 1:2) out <- append(out, f[i])
out
factor(c(TRUE, FALSE), levels = 0:2)
listed <- function(...) list(...)
total <- function(x, na.rm = FALSE) sum(x, na.rm = na.rm)
through <- function(x, ...) total(x, ...)
through(c(1, NA), na.rm = TRUE)
report <- function(title, m) { cat(title, "\n"); print(coef(m)) }
fitit <- function(d, verbose = FALSE) { if (verbose) cat("fit\n"); message("fitting"); lm(dist ~ speed, d) }
report("A", fitit(cars))
tryCatch({ z <- 2; cat(z, "\n") }, error = function(e) NULL, finally = cat("done\n"))
x <- c("01/02/2020", "01/02/20")
if_else(nchar(x) == 8, as.Date(x, "%d/%m/%y"), as.Date(x, "%d/%m/%Y"))
iris <- head(iris, 2)
rm(z, envir = .GlobalEnv)
nrow(iris)
s <- summary(mtcars$mpg)
s[["sd"]] <- 3
s[["sd"]]
tt <- t.test(mtcars$mpg)
tt$data.name <- "mileage"
tt
