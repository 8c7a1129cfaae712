# A saved column stays as it was when its frame is edited.
a <- data.frame(g = c("x", "y"))
words <- a$g
a$g[1] <- "q"
words
b <- data.frame(g = c(TRUE, NA))
truths <- b$g
b$g[1] <- FALSE
truths
e <- data.frame(g = as.Date("2020-01-01") + 0:1)
days <- e$g
e$g[1] <- e$g[2]
days
