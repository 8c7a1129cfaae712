wanted <- c("MASS", "stats")
absent <- wanted[!(wanted %in% installed.packages()[, "Package"])]
if (length(absent)) install.packages(absent)
done <- lapply(wanted, require, character.only = TRUE)
if (!require("boot")) install.packages("boot")
nrow(cats)
