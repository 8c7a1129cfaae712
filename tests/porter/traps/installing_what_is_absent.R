wanted <- c("MASS", "stats")
absent <- wanted[!(wanted %in% installed.packages()[, "Package"])]
if (length(absent)) install.packages(absent)
done <- lapply(wanted, require, character.only = TRUE)
if (!require("boot")) install.packages("boot")
need <- function(p) if (!require(p, character.only = TRUE)) install.packages(p)
need("stats")
nrow(cats)
