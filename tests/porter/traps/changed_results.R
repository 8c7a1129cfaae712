# Results and tibbles that are changed, and other things that must keep their kind.
library(dplyr)
library(lmtest)
g <- tibble(k = c("a","a","b","b")) %>% group_by(k)
cbind(g, z = 1:4) %>% summarise(m = mean(z))
within(g, z <- 1:4) %>% summarise(m = mean(z))
cbind(z = 1:4, g)
cbind(data.frame(z = 1:4), g)
rbind(g, g) %>% summarise(n = n())
transform(g, z = 1)
cbind(tibble(q = 1:4), g)
cbind(g, data.frame(w = 4:1))
tb <- tibble(a = c(1.26, 2.51))
round(tb)
within(tb, z <- 1)
tb * 2
log(tb)
cbind(tb, b = 1)
merge(tb, tb)
na.omit(tb)
unique(tb)
rev(tb)
subset(tb, a > 2)
fit <- cars %>% arrange(desc(dist)) %>% lm(dist ~ speed, data = .)
which.max(cooks.distance(fit))
as.Date("March 5, 2020", "%b %d, %Y")
as.Date("5 Mar 2020", "%d %B %Y")
as.Date("2020-01-05", "%y-%m-%d")
as.Date("monday 6 JANUARY 2020", "%a %d %b %Y")
as.Date("x 2020-01-05", "%Y-%m-%d")
as.Date(" 1/2/2020 junk", "%m/%d/%Y")
as.Date("5 Sept 2020", "%d %b %Y")
as.Date(c("20200105", NA, ""), "%Y%m%d")
s <- summary(lm(dist ~ speed, cars))
rownames(s$coefficients) <- c("Constant", "Speed")
s
s$coefficients[, 2] <- c(1, 2)
s
coef(s)
s <- summary(glm(am ~ wt, binomial, mtcars))
s$coefficients[, 2] <- c(1, 2)
s
s <- summary(lm(dist ~ speed + I(2 * speed), cars))
s$coefficients <- round(s$coefficients, 1)
s
f <- lm(dist ~ speed, cars)
f$label <- "line"
f
f$label
tail(names(f), 1)
AIC(f)
f$label <- 2
f$lab
length(f)
a <- anova(lm(dist ~ speed, cars))
a$pct <- 100 * a$`Sum Sq` / sum(a$`Sum Sq`)
a
ct <- coeftest(lm(dist ~ speed, cars))
ct[, 2] <- 1
ct
rownames(ct) <- c("a", "b")
ct
p <- predict(lm(dist ~ speed, cars), data.frame(speed = 1), se.fit = TRUE)
p$lo <- 1
p
class(mean(c(1L, NA)))
summarise(as_tibble(airquality), m = mean(Ozone), w = weighted.mean(Ozone, Wind), md = median(Ozone), s = sd(Ozone))
cat(1:12, fill = 20)
cat("aaaaaaaaaaaaaaaaaaaaaaaaa", "b", fill=10)
cat(1:40, fill=TRUE)
cat("a\n", fill=TRUE)
cat(1:12, sep=", ", fill=20)
cat(fill=TRUE)
cat("a","b",sep="\n",fill=TRUE)
cat(1:11,sep="--",fill=11)
tryCatch(poly(1:2,3),error=function(e) conditionMessage(e))
tryCatch(t.test(c(1,1)),error=function(e) conditionMessage(e))
tryCatch(lm(dist~g,transform(cars,g="a")),error=function(e) conditionMessage(e))
tryCatch(lm(dist~poly(speed,30),cars),error=function(e) 0)
g <- tibble(k = c("a","b")) %>% group_by(k)
cbind(data.frame(z = 1:2), g)
g <- tibble(k = c("a","b")) %>% group_by(k)
cbind(tibble(q = 1:2), g)
g <- tibble(k = c("a","b")) %>% group_by(k)
cbind(z = 1:2, g)
g <- tibble(k = c("a","b")) %>% group_by(k)
cbind(g, data.frame(w = 2:1))
g <- tibble(k = c("a","b")) %>% group_by(k)
cbind(g, 1:2)
l <- logLik(lm(dist ~ speed, cars))
-2 * l + 2 * attr(l, "df")
-2*l + 4
