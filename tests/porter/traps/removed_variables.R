# rm() inside within() drops columns, and elsewhere it uncovers what a variable hid.
d <- within(mtcars, rm("cyl", "disp"))
names(d)
d <- within(mtcars, rm(cyl, disp, hp, drat, qsec, vs, gear, carb))
coef(lm(mpg ~ ., d))
names(within(mtcars, { tmp <- wt * 2; z <- tmp + 1; rm(tmp, cyl) }))
names(within(mtcars, { a <- 1; b <- a + wt; remove(list = c("cyl", "hp")); e <- b * 2 }))
cars <- cars[1:3, ]
keep <- 5
rm(list = setdiff(ls(), c("keep", "d")))
nrow(cars)
keep
pi <- 3
.hidden <- 2
rm(list = ls())
pi
.hidden
tmp1 <- 1
kept <- 2
rm(list = ls(pattern = "^tmp"))
kept
for (i in 1:2) { each <- i * 2; print(each); rm(each) }
