# The kind that a column or a vector has after a value is put into it.
library(tibble)
d <- airquality
for(j in 1:6) d[is.na(d[,j]),j] <- mean(d[,j],na.rm=TRUE)
str(d$Temp)
x <- c("a","b")
x[1] <- 1
x[2] <- 2
print(x)
x <- c()
x <- append(x,as.Date("2020-01-05"))
print(x)
o <- ordered(1:3)
print(unlist(data.frame(a=o,b=o)))
print(merge(data.frame(k=factor(c("a",NA)),y=1:2),data.frame(k=c(1,2),z=1:2),all=TRUE))
d <- tibble(g=c("a","b"),f=factor(c("u","v")),k=c(1L,NA))
d[1,"g"] <- d$f[2]
d[1,"k"] <- 5
d$z <- NA
d[1,"z"] <- as.Date("2020-01-05")
d
d$z <- NULL
d[is.na(d)] <- 0
d
d <- tibble(a=c(NA,NA))
d[1,"a"] <- "x"
d$b <- NA
d[2,"b"] <- 1L
d$e <- NA
d[2,"e"] <- factor("u")
d$h <- NA
d[3,"h"] <- 2.5
d
d <- mtcars[1:2,1:2]
d[d$cyl>9,"cyl"] <- "big"
str(d)
d[d$cyl>9,] <- NA
str(d)
d[integer(0),"z"] <- 1
str(d)
merge(data.frame(k=factor(c("1","3")),y=1:2),data.frame(k=c(1,2),z=1:2))
merge(data.frame(k=factor(c("1",NA)),y=1:2),data.frame(k=c(1,2),z=1:2))
