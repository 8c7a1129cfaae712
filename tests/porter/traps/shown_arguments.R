wilcox.test((4:2)/10, (3:1)/10, paired=TRUE)$data.name
shapiro.test(resid(lm(dist ~ speed, cars)))
lm(dist ~ speed, data <- cars)
lm(dist ~ speed, cars[seq(1, 30), ], x = T)
d <- mtcars
lm(mpg ~ wt, d[d$cyl > 4, ])
cor.test(d[["mpg"]], d[, "wt"])$data.name
tr <- c(1L, 5L, 9L, 12L); lm(mpg ~ wt, data = d[tr, ])
names(data.frame(log(d$mpg), (d$wt / 2)))
lm(as.formula(paste("mpg ~", "wt")), d)
