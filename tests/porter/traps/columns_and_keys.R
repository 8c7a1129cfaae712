# Whole columns that change their kind, the order of merge(), and other edges of base R.
library(dplyr)
library(stringr)
library(forcats)
library(lubridate)
k1 <- mtcars
k1[,"cyl"] <- factor(k1[,"cyl"])
coef(lm(mpg~cyl,k1))
k2 <- mtcars
for (v in c("cyl","am")) k2[,v] <- as.factor(k2[,v])
coef(lm(mpg~cyl+am,k2))
k4 <- iris
k4[,5] <- as.numeric(k4[,5])
head(k4[,5],2)
k5 <- iris
k5[,"Species"] <- relevel(k5[,"Species"],"virginica")
coef(lm(Sepal.Length~Species,k5))
k6 <- data.frame(d=c("2020-01-01","2020-01-02"))
k6[,"d"] <- as.Date(k6[,"d"])
k6
k7 <- data.frame(a=c("1","2"),b=c("3","4"))
k7[,1:2] <- sapply(k7[,1:2], as.numeric)
str(k7)
p1 <- as_tibble(mtcars)
p1[,"cyl"] <- factor(p1$cyl)
levels(p1$cyl)
merge(aggregate(breaks~tension, warpbreaks, mean), data.frame(tension=c("L","M","H"), z=1:3))
merge(data.frame(k=c(10,2),j=1,a=1:2), data.frame(k=c(2,10),j=1,b=4:5), all.x=TRUE)
merge(data.frame(k=c(10,2),a=1:2), data.frame(k=c("2","10"),b=4:5))
nrow(merge(data.frame(s=seq(0,.5,.1),j=1), data.frame(s=.3,j=1,b=4)))
m1 <- tapply(mtcars$mpg,mtcars$cyl,mean)
data.frame(g=names(m1), m=m1)
aggregate(.~g, data.frame(g=1,a=factor(c("9","10")),b=c(1,2)), mean)
aggregate(.~g, data.frame(g=1,d=as.Date("2020-01-01")+0:1,b=c(1,2)), max)
m4 <- as.Date("2020-03-01")-as.Date("1990-01-01")
floor(m4/365.25)
as.Date("2020-01-01T23:30:00-05:00")
as.POSIXct("2020-01-01T10:30:00Z", format="%Y-%m-%dT%H:%M:%SZ", tz="America/New_York")
as.POSIXct(as.POSIXct("2020-03-07 12:00",tz="America/New_York"),tz="UTC")
by(as.matrix(iris[,1:2]), iris$Species, sum)
recode(c(1,2), `01`="a", `02`="b")
recode(c(100000,2), `100000`="a", `2`="b")
ymd_hms("20200105101112")
str_extract(c("ab","1"),"\\d*")
n3 <- factor(c("a","b","c"))
contrasts(n3) <- contr.sum(3)
unique(n3)
n4 <- gl(3,1)
contrasts(n4) <- contr.sum(3)
n5 <- rep(n4,2)
coef(lm(c(1,2,4,2,3,7)~n5))
fct_lump_n(ordered(c("a","a","b","c")),1)
as_factor(c(TRUE,TRUE))
unique(table(mtcars$cyl,mtcars$am))
q1 <- iris[1:2,]
q1[,] <- 0
str(q1)
q2 <- iris[1:2,]
q2[,5] <- NA
str(q2)
q2[,1] <- "a"
str(q2)
q2[,c(2,3)] <- c(1L,2L)
str(q2)
q3 <- iris[1:2,]
q3[,5] <- "setosa"
str(q3)
q3[1:2,1] <- 1L
str(q3)
q3[TRUE,2] <- "x"
str(q3)
q4 <- iris[1:3,]
q4[,1] <- scale(q4[,1])
q4
str(q4[,1])
q4[,2:3] <- scale(q4[,2:3])
str(q4[,2:3])
q5 <- as_tibble(iris[1:2,])
q5[,5] <- NA
q5
q5[,1] <- 1L
q5
q5[,2] <- "a"
q5
q6 <- data.frame(a=1:2,b=c("x","y"))
q6[,1] <- c(1.5,2)
q6[,"b"] <- as.Date("2020-01-01")
str(q6)
q6[,3] <- factor(c("u","v"))
str(q6)
q7 <- data.frame(matrix(NA,2,2))
for (j in 1:2) q7[,j] <- c(j,2L)
str(q7)
q7[,1:2] <- factor(c("a","b","c","d"))
str(q7)
merge(data.frame(k=factor(c("z","b","m"),c("z","m","b")),a=1:3), data.frame(k=factor(c("z","b","q"),c("z","q","b")),b=1:3), all=TRUE)
merge(data.frame(k=factor(c("z","b"),c("z","b")),a=1:2), data.frame(k=factor(c("z","b"),c("z","b")),b=1:2))
merge(data.frame(k=c("10","2"),a=1:2), data.frame(k=c(2,10),b=1:2))
merge(data.frame(k=c(10,2,NA),a=1:3), data.frame(k=c(2,10,NA),b=1:3), all.y=TRUE)
merge(data.frame(k=c(10,2,5),j=1,a=1:3), data.frame(k=c(2,10),j=1,b=4:5), all.x=TRUE)
merge(data.frame(k=as.Date("2020-01-02")-0:1,a=1:2), data.frame(k=as.Date("2020-01-01")+0:1,b=1:2))
aggregate(cbind(a,b)~g, data.frame(g=1,a=c(TRUE,FALSE),b=1:2), sum)
aggregate(.~g, data.frame(g=1,a=c("9","10"),b=c(1,2)), max)
