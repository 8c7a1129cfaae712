library(MASS)
binomial(link = make.link("probit"))
coef(glm(am ~ wt, binomial(link = make.link("cloglog")), mtcars))
make.link("logit")$linkinv(c(-1, 2))
glm(count ~ spray, quasi(link = "log", variance = "mu^2"), InsectSprays)
fit <- glm(breaks ~ wool + tension, negative.binomial(2), warpbreaks)
fit
summary(fit)
logLik(fit)
anova(fit)
drop1(fit, test = "Chisq")
confint(fit)
head(rstudent(fit))
logLik(glm(breaks ~ wool, quasipoisson, warpbreaks))
exposure <- function(days) structure(list(
  linkfun = function(mu) qlogis(mu^(1 / days)), linkinv = function(eta) plogis(eta)^days,
  mu.eta = function(eta) days * plogis(eta)^(days - 1) * dlogis(eta),
  valideta = function(eta) TRUE, name = "exposure"
), class = "link-glm")
nests <- glm(am ~ wt, binomial(exposure(2)), mtcars)
coef(summary(nests))
nests$family
