library(dplyr)
library(MASS)
select <- dplyr::select
keep <- filter
am <- 1
wt <- "mpg"
mtcars %>% select(wt, cyl:disp) %>% head(2)
nrow(keep(mtcars, am == 1))
parts <- list(shout = function() print("hello"), twice = function(x) 2 * x)
parts$shout()
parts$twice(2)
c("Mean", 2.5, TRUE)
say <- print
say(1)
