d <- na.omit(airquality[1:6, 1:3])
str(d[d$Wind > 8, ])
rate <- c(0, 1) / c(0, 2)
is.nan(rate)
