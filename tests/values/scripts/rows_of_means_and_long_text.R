library(emmeans)
means <- emmeans(lm(breaks ~ wool * tension, warpbreaks), ~ tension | wool)
means[2:3, ]
summary(means)[2:3, ]
str(letters)
str(setNames(letters, LETTERS))
str(matrix(letters, 2))
