ls()
b <- 1
Zeta <- function(x) { inner <- x; inner }
a.1 <- data.frame(k = 1:2)
.hidden <- 2
attach(a.1)
ls()
rm(list = ls())
last <- 3
ls()
