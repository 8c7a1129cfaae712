# What every lab uses.
peak.of <- function(fit) unname(-coef(fit)[2] / (2 * coef(fit)[3]))
rmse <- function(fit) sqrt(mean(resid(fit)^2))
