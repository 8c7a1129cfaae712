treated <- subset(Puromycin, state == "treated")
fit <- nls(rate ~ Vm * conc / (K + conc), treated, list(Vm = 150, K = 0.3))
for (estimate in coef(fit)) print(estimate)  # R's ninth digit depends on the processor
fit$convInfo$finIter
signif(fit$convInfo$finTol, 1)
linear <- nls(rate ~ cbind(a = 1, b = exp(-k * conc)), treated, list(k = 3), algorithm = "plinear")
print(coef(summary(linear))[, 1:2], digits = 5)
linear$convInfo$finIter
print(getInitial(circumference ~ SSlogis(age, A, m, s), Orange), digits = 6)
print(coef(nls(circumference ~ SSlogis(age, A, m, s), Orange)), digits = 6)
top <- 200
half <- 0.1
SSmicmen(c(0.1, 1), top, half)
x <- 1:8
y <- 3 * x
is.null(tryCatch(nls(y ~ b * x^p, start = list(b = 1, p = 0)), error = function(e) NULL))
print(coef(nls(y + 2 ~ a + b * x, start = list(a = 1, b = 1), control = list(scaleOffset = 1))))
saturating <- nls(rate ~ SSmicmen(conc, Vm, K), treated)
print(predict(saturating, data.frame(conc = c(0.1, 1))), digits = 5)
print(data.frame(at = 1:2, rate = predict(saturating, list(conc = 1:2))), digits = 5)
nls(mpg ~ a * wt^b, mtcars, c(a = 3, b = 1), control = nls.control(maxiter = 2, warnOnly = TRUE))
