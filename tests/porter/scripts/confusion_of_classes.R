library(caret)
fit <- glm(am ~ wt, binomial, mtcars)
guess <- factor(ifelse(fitted(fit) > 0.5, 1, 0))
confusionMatrix(guess, factor(mtcars$am))
found <- confusionMatrix(table(vs = mtcars$vs, am = mtcars$am), positive = "1")
found
found$overall
found$byClass["F1"]
confusionMatrix(factor(rep("no", 900), c("no", "yes")), factor(rep(c("no", "yes"), c(870, 30))))
confusionMatrix(factor(mtcars$am), factor(mtcars$am))
