# One element keeps its name through arithmetic
fit <- lm(dist ~ speed + I(speed^2), cars); x <- c(5, 10)
coef(fit)[1] + coef(fit)[2]*x + coef(fit)[3]*x^2
b <- coef(fit); top <- -b[2] / (2 * b[3]); top; exp(top); round(top, 1); top > 0; names(top); c(top, b[1]); abs(top); sqrt(b[1])
b[1] + b[2] * c(5); b[1] + b[2] * cars$speed[1:2]; b[2] * predict(fit)[1:2]; b[2] * predict(fit)[3]; cars$z <- b[2]; head(cars,1)
data.frame(a = b[1], b = b[2]); list(a = b[1]); sapply(1:2, function(i) b[i]); rep(b[1], 2); cbind(b[1], b[2]); b[2] * diag(2); is.na(b[1]); unname(b[1])
lm(I(dist - b[1]) ~ 0 + speed, cars)$coef; s <- b[2]; coef(lm(dist ~ offset(s * speed), cars)); max(b[1], b[2]); ifelse(b[1] > 0, "p", "n"); 2^b[2]; b[2]^2; b[2] %% 1
for (i in 1:2) print(b[i]); v <- numeric(2); v[1] <- b[2]; v; replicate(2, b[2]); seq(0, b[1], length = 2); pnorm(b[2]); format(b[1], digits = 2); sprintf("%.1f", b[1]); str(b[1])
t1 <- table(mtcars$cyl); t1[2] + t1[3]; t1[2] / sum(t1); 1:t1[2]; rep("a", t1[2])
