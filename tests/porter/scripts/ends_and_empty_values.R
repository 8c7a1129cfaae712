# The ends of tables, and values that are empty, infinite or partly missing.
fit <- lm(mpg ~ wt + hp + factor(cyl), mtcars)
head(anova(fit), 2)
tail(anova(fit), -2)
tail(drop1(fit, test = "F"), 2)
head(anova(fit, update(fit, . ~ . + qsec)), 1)
head(anova(glm(am ~ wt + hp, binomial, mtcars)), 2)
names(density(mtcars$wt))

str(c(1, -1, NA, Inf, 0, -2))
days <- as.Date("2024-01-01") + 0:29
for (k in c(1, 2, 4, 6, 7, 30)) str(replace(days, seq_len(k), NA))

partly <- c(2, 10, 2)
names(partly)[1] <- "z"
unlist(list(p = partly, q = 1))
c(p = partly)

table(integer(0)) > 1
nothing <- numeric(0)
nothing[-2] <- list()
nothing

kept <- addNA(factor(c("ab", "a", NA)))
lost <- factor(c("b", NA, "a"))
summary(c(kept, lost))
as.integer(unlist(list(lost, kept)))
as.integer(rbind(data.frame(f = lost), data.frame(f = kept))$f)
as.integer(dplyr::bind_rows(data.frame(f = lost), data.frame(f = kept))$f)
