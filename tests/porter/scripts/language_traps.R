# Where plain pandas and NumPy would give other numbers than R
d <- airquality
a <- d[order(d$Wind), ]
head(a$Temp - d$Temp)
a$diff <- a$Temp - d$Temp
head(a, 2)
fit <- lm(Ozone ~ Wind, d)
ok <- d[!is.na(d$Ozone), ]
ok$res <- resid(fit)
head(ok$res - rev(ok$res), 3)
ok$fit <- fitted(fit)
tail(ok, 2)
sum(d$Ozone > 50); sum(d$Ozone > 50, na.rm = TRUE); mean(d$Ozone != 41, na.rm = TRUE)
nrow(d[d$Ozone > 100, ]); nrow(d[which(d$Ozone > 100), ]); nrow(subset(d, Ozone > 100)); nrow(subset(d, !(Ozone > 100)))
nrow(subset(d, Ozone != 41)); length(which(!(d$Ozone < 30)))
table(ifelse(d$Ozone > 50, "hi", "lo"), useNA = "ifany")
x <- c(1, 2, 3); y <- x; y[2] <- 10; x
m <- matrix(1:4, 2); n <- m; n[1, 1] <- 0L; m
l <- list(d = head(cars, 2)); e <- l$d; e$speed <- 0; l$d
e <- head(cars, 2); l <- list(e); e$speed <- 0; l[[1]]
f <- function(z) z; g <- f(e); g$dist <- 1; e
k <- head(cars, 2); fits <- lm(dist ~ 1, k); k$dist <- c(5, 7); coef(fits)
v <- e$dist; e$dist <- e$dist * 2; v
big <- 100000; big * big; 1:3 * 1e5; 46341 * 46341
i <- 1:30; sum(i^5); prod(i); (i * 1000)[30]^4; d$Day[31]^20; 2^(0:3) ; 2^-(1:2); d$Day[1:2]^-1
d$Day[1:3] / 2; d$Day[1:3] %/% 2; -d$Day[1:3] %% 2; 7.5 %% 2; -7 %/% 2
n <- 0; for (j in 1:n) cat(j, ""); cat("\n")
x[0]; x[5]; x[c(TRUE, FALSE)]; x[-(1:3)]; x[2.9]; x[NA]
round(2.5); round(-0.5); round(1234.567, -2); round(0.15, 1)
as.numeric(factor(c("10", "5", "7"))); as.integer(3.9); as.integer("12")
g <- factor(c("a", "b", "a")); g == "a"; x[g]; c(a = 5, b = 6)[g]; as.vector(g)
mean(c(TRUE, FALSE)); (x > 1) + (x > 2); (x > 1) * (x > 2); (x > 1) - (x > 2); -(x > 1); !x; !c(0, 1)
m * c(1, 10); m + 1:4; t(m) / colSums(m); m %*% m; m[, 1] * m; m / rowSums(m); m == 1
cars[1:2, ] * c(1, 10); cars[1:2, ] - colMeans(cars); cars[1:2, ]^2; cars[1:2, ] / cars[3:4, ]
X <- cbind(1, cars$speed); b <- solve(t(X) %*% X) %*% t(X) %*% cars$dist; head(cars$dist - X %*% b, 2); b[2]; dim(cars$dist * X)
coef(fit)[2] * 3; coef(fit)[1] + coef(fit)[2] * c(5, 10); coef(fit) - rev(coef(fit)); confint(fit)[2, ] - coef(fit)[2]
s <- summary(fit); s$coefficients[, 1] / s$coefficients[, 2]; s$coef[2, 1] + c(-1, 1) * 2 * s$coef[2, 2]; s$fstatistic[1]; s$df[2]
t1 <- table(mtcars$cyl); t1 / sum(t1); t1[2] + t1[3]; t1["8"]; t1[[1]]; names(t1)[which.max(t1)]; t1 * 1:3
tab <- table(mtcars$am, mtcars$vs); (tab[1, 1] + tab[2, 2]) / sum(tab); tab[1] ; tab[2, ] / tab[1, ]; sum(diag(tab)) / sum(tab); tab / rowSums(tab)
tapply(mtcars$mpg, mtcars$cyl, mean) - tapply(mtcars$mpg, mtcars$gear, mean)
mtcars$mpg[1:2] ; mtcars["Valiant", "mpg"]; mtcars[2, ]$mpg; mtcars[["mpg"]][2]; mtcars[3, 1:2] * 2; unlist(mtcars[1, 1:2])
p <- predict(fit, data.frame(Wind = c(5, 10))); p - c(1, 2); p[2] - p[1]; diff(p); p > 50; ifelse(p > 50, 1, 0)
mtcars$mpg[-1] - mtcars$mpg[-32] -> dd; dd[1:2]; cor(resid(fit)[-1], resid(fit)[-116])
z <- 5; z[3] <- 1; z; length(z); z <- NULL; length(z); c(z, 1)
max(numeric(0), -Inf); sum(NULL); paste(NULL, "a"); nchar(123); "10" < "9"; 10 < "9"; TRUE == "TRUE"; 1 == "1"
w <- 3; if (w == "3") print("same"); if (mtcars$cyl[1] == "6") print("six"); sum(mtcars$cyl == "4"); sum(factor(mtcars$cyl) == 4)
T & NA; F && NA; xor(TRUE, NA); any(c(NA, FALSE)); 3 & 0; isTRUE(NA)
q <- mean(d$Ozone); q > 1; q + 1; is.na(q); q == q; sqrt(-1); log(0); q <- 0/0; q
h <- function(n) { s <- 0; for (i in 1:n) s <- s + i; s }; h(3); h(0)
adders <- lapply(1:2, function(k) function(x) x + k); adders[[1]](10)
for (i in 1:3) { i <- i * 2; cat(i, "") }; i
u <- 1:3; for (e in u) { u[3] <- 100L; cat(e, "") }; cat("\n")
sw <- d; sw$Month <- factor(sw$Month); mean(sw$Temp[sw$Month == 5]); nrow(sw[sw$Month %in% 5:6, ]); nrow(subset(sw, Month == 5))
cars$new <- 1:2; head(cars, 3); cars$new <- NULL; cars$lag <- c(NA, cars$dist[-50]); head(cars, 2)
with(d, mean(Temp[Month == 5])); Temp <- 1; with(d, max(Temp)); transform(head(d, 1), Temp = Temp + 1, t2 = Temp)
sc <- scale(cars$speed); cars$z <- sc; head(cars, 1); coef(lm(dist ~ z, cars)); head(sc * 2, 1); mean(sc * cars$dist)
1:10 / 2:3; 1:3 - 1; -1:2; 2 * 1:3; 1:2^2; 10:1 %% 3; n <- 4; 1:n - 1; (1:n)[-n]; 0.5:3
dt <- as.Date("2020-01-31") + 0:1; dt; dt[2] - dt[1]; dt > "2020-01-31"; as.numeric(dt)
sum(resid(fit)^2) / fit$df; length(fit$fit); sqrt(diag(vcov(fit))); anova(fit)$"Sum Sq"[1] / sum(anova(fit)[, 2]); anova(fit)[1, "F value"]
f <- function(d) if (d[1, 1] == 6) "six" else "other"; f(data.frame(g = factor(6))); f(data.frame(g = "6")); f(data.frame(g = 6))
f <- function(a, b) if (a < b) a else b; f("a", "B"); f(2, 1)
