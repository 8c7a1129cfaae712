# Odd arguments of base functions, where NumPy's or Python's own rule is not R's.

df(c(1.5, 0, -1, 0.2, Inf, NA), 3, Inf)
df(c(0, 0.5, 40), c(1, 2, 5), 7)
df(1.5, Inf, 3)
df(2, 3, 1e10, log = TRUE)

pf(2, Inf, 3)
qf(0.95, Inf, 10)
qf(0.95, 3, c(10, Inf))

pt(2, 10, 1)
qt(0.9, 10, ncp = 1)
dt(1, 5, ncp = 2)
pt(2, 10, lower.tail = FALSE)
pt(2, 10, 0, FALSE)

pf(3, 2, 10, ncp = 4, lower.tail = FALSE)
qf(0.5, 2, 10, 4)
df(1, 2, 10, 4)
pf(3, 2, 10, ncp = 0)

pchisq(3, 2, 4)
qchisq(0.5, 2, ncp = 4)
dchisq(3, 2, ncp = 0:1)

pbeta(0.3, 2, 3, lower.tail = FALSE)
dbeta(0.3, 2, 3, log = TRUE)

choose(-3, -1:4)
choose(c(50, 5, 0.5, NA), c(25, 7, 2, 1))

format(1234.5678, scientific = 2)
format(1e5, scientific = -2)
format(1e5, scientific = 1)
format(1e10, scientific = FALSE)

format(data.frame(a = c(1.234, 10), b = c("x", "yy")), digits = 2)

gsub(".*", "x", c("ab", ""))
gsub("b*", "X", c("abc", "abb"))
gsub("\\s*$", "!", c("a ", "a"))
gsub("(.*)", "[\\1]", "ab")
gsub("", "-", "abc")

gsub("[[:alpha:]]", "", "5€ – é°")
gsub("[^[:alnum:] ]", "", "5€ – é°")
gsub("[[:punct:]]", "", "a’b–c€[\\]^")
gsub("[[:alpha:]]", "", "é5a", perl = TRUE)
gsub("[[:upper:][:digit:]]", "", "ÉaB1Ω")

grepl("a$", "a\n")
grepl("a.b", "a\nb")
grepl("a.b", "a\nb", perl = TRUE)
grepl("a\\$", "a$")
grepl("[$]", "$")

gsub("\\\\<", "", "a\\<b")
grepl("\\<b", c("ab", "a b"))
gsub("[\\.]", "", "a.b\\c")
gsub("[\\s]", "", "a s\\")
gsub("[\\s]", "", "a s\\", perl = TRUE)

gsub("[][]", "", "a[1]")
gsub("[^]a]", "", "a[1]")
gsub("[a&&b|~]", "", "a&b|c")
gsub("\\[|\\]", "", "a[1]")
grepl("A", "a", ignore.case = TRUE)

strsplit(c("a b", " a  b ", ""), " *")
strsplit("aXbxc", "(?=[A-Z])", perl = TRUE)
strsplit("aab", "^a")
strsplit(c("a,b,", ",a", "", NA), ",")
strsplit("abc", "")
strsplit("a.b", ".", fixed = TRUE)
strsplit("a1b22", "([0-9])+")

nchar(c(123, NA))
nchar(c(TRUE, NA))
substr(c("abcdef", NA), NA, 3)
substr(c("abcdef", "xyz", ""), 2, c(3, NA, 1))

make.names(c("a b", "a.b", "1x", NA, ""), unique = TRUE)
names(data.frame(`a b` = 1, a.b = 2))

table(c("a", "b", NA), exclude = "a")
table(c("a", "b", NA), exclude = c("a", NA))
table(c("a", NA), exclude = NULL, useNA = "no")

names(as.table(1:28))

tapply(1:4, list(c("a", "a", "b", "b"), c("x", "x", "x", "y")), sum, default = 0)

sapply(1:2, function(i) list(i))
sapply(c(a = 1, b = 2), function(i) list(x = i))

Filter(function(x) x %% 2, 1:5)
Filter(function(x) x > 1, c(a = 1, b = NA, c = 3))
Filter(is.numeric, head(iris, 2))

outer(matrix(1:4, 2), 1:2)
outer(c(a = 1, b = 2), c(x = 3))

as.numeric(difftime(as.POSIXct("2024-01-01 12:00", tz = "UTC"), as.POSIXct("2024-01-01 10:00", tz = "UTC")))
as.numeric(difftime("2024-01-01 12:00", "2024-01-01 11:30"))
difftime("2024-03-15", "2024-03-01")

seq(as.Date("2024-01-01"), as.Date("2024-01-10"), length.out = 3)
seq(1L, 2L, length.out = 3)
seq(1L, 5L, length.out = 3)
seq(to = 4L, length.out = 2)

identical(factor("a"), ordered("a"))
is.double(as.Date("2024-01-01"))
as.numeric("nan")

data.frame(x = c(a = 1, b = 2), row.names = NULL)
data.frame(k = c("a", "b"), v = 1:2, row.names = "k")
data.frame(k = c("a", "b"), v = 1:2, row.names = 1)
data.frame(v = 1, row.names = "v")

as.data.frame(table(a = c(1, 1, 2)), stringsAsFactors = FALSE)$a
expand.grid(a = c("", "x"), b = 1)
as.data.frame(table(c(1, NA), useNA = "ifany"))

rbind(cars[3:4, ], cars[1:2, ])
rbind(cars[1:2, ], cars[1:2, ], cars[2:3, ])
rbind(a = cars[1:2, ], b = cars[1, ], c(1, 2))
rbind(mtcars[1:2, 1:2], mtcars[1, 1:2])

cor(cbind(a = c(1, 2, NA, 4, 7), b = c(1, 3, 2, 5, NA), c = c(2, 1, 5, 3, 3)), use = "pairwise")
