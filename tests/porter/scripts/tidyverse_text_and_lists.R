# Text, dates, factors and lists, the tidyverse's way
library(tidyverse)
notes <- c("Plot 12: dry,  stony ", NA, "plot 7: WET", "o'neil's field")
str_detect(notes, regex("plot", ignore_case = TRUE))
str_extract(notes, "[:digit:]+")
str_replace_all(notes, c("[:punct:]" = "", "(\\d+)" = "<\\1>"))
str_to_title(str_squish(notes))
str_sub(notes, -3)
str_pad(c(7, 12), 3, pad = "0")
str_c("a", c(1, NA), sep = "-")
str_split("a.b.c", fixed("."))
str_count(notes, "o") + str_length(str_trim(notes))
str_starts(notes, "plot|o")
level <- 0.95
str_glue("{100 * level}% of {{all}} in group {1:2}")
parse_number(c("$1,200.50", "about -3 kg"))

days <- mdy(c("March 4, 2024", "12/31/99", "02302024"))
days
tibble(days, y = year(days), m = month(days, label = TRUE), w = wday(days), d = day(days), q = quarter(days))
hour(ymd_hms("2024-03-04 15:30:00"))

fct_count <- table(fct_lump(factor(mtcars$carb), n = 2))
fct_count
levels(fct_reorder(iris$Species, iris$Sepal.Width, .desc = TRUE))
as_factor(c("b", "a", "b"))

fits <- mtcars %>% split(.$cyl) %>% map(~ lm(mpg ~ wt, data = .))
fits %>% map(summary) %>% map_dbl("r.squared")
map_dfr(fits, broom::glance, .id = "cyl") %>% select(cyl:sigma, nobs)
imap_chr(fits, ~ paste(.y, nobs(.x)))
pmap_dbl(list(a = 1:2, b = c(10, 20)), function(a, b) a * b)
map_int(list(1:3, NULL), length)
reduce(1:4, `+`)
iris %>% keep(is.numeric) %>% map_dbl(mean, trim = 0.1) %>% enframe()
c("wt", "hp") %>% set_names() %>% map(~ tibble(r = cor(mtcars$mpg, mtcars[[.x]]))) %>% list_rbind(names_to = "x")

# A function of columns
spread_of <- function(data, by, value) {
  data %>% group_by({{ by }}) %>% summarise("{{ value }}_sd" := sd({{ value }}), n = n())
}
spread_of(mtcars, gear, hp)
top <- function(data, column) data %>% arrange(desc({{ column }})) %>% select({{ column }}) %>% head(2)
top(cars, dist)

# A name may be a column or a variable
speed <- 1000
cutoff <- 23
cars %>% filter(speed > cutoff) %>% mutate(share = dist / max(cars$dist), far = dist > .env$cutoff * 4)
subset(cars, speed > cutoff + 1)
transform(head(cars, 2), ratio = dist / speed + cutoff)

# Models by group
mtcars %>% nest_by(am) %>% mutate(fit = list(lm(mpg ~ wt, data))) %>% reframe(broom::tidy(fit))
mtcars %>% nest_by(am)
mtcars %>% group_by(am) %>% do(broom::tidy(lm(mpg ~ wt, data = .)))
mtcars %>% group_by(am) %>% summarise(slope = coef(lm(mpg ~ wt))[2], broom::tidy(t.test(mpg))[1:2])
cars %>% lm(dist ~ speed, data = .)
mtcars$gear %>% table()
broom::augment(lm(mpg ~ log(wt), mtcars))
broom::tidy(anova(lm(mpg ~ wt, mtcars)))
print(as_tibble(mtcars) %>% mutate(z = scale(wt)), n = 2, width = Inf)
airquality %>% as_tibble() %>% drop_na() %>% glimpse()
tibble(g = c("a", "b"), v = list(1:2, NULL)) %>% unnest(v, keep_empty = TRUE)
expand_grid(a = 1:2, b = c("x", "y")) %>% modelr::add_predictions(lm(b ~ a, list(a = 1:3, b = c(2, 4, 7))))
plyr::ddply(warpbreaks, c("wool", "tension"), plyr::summarise, m = mean(breaks), twice = 2 * m)

library(moderndive)
petals <- lm(Sepal.Length ~ Species * Petal.Width, iris)
get_regression_table(petals)
get_regression_points(petals)
get_regression_summaries(petals)
iris %>% group_by(Species) %>% get_correlation(Sepal.Length ~ Petal.Width)

# Other shapes
head(iris, 2) %>% pivot_longer(-Species, names_to = c("part", "side"), names_sep = "\\.")
reshape2::melt(head(iris, 1), variable.name = "measure")
tibble(x = 1:2, y = x * 2) %>% add_row(y = 9)
mtcars %>% group_split(am) %>% map_int(nrow)
lm(dist ~ speed, data = cars %>% filter(dist > cutoff))
broom::tidy(aov(mpg ~ factor(cyl), mtcars))
tibble(x = c(1e-10, 5.8e15, NA, 0), y = c(99.96, -1234.5, 0.25, Inf), z = c("", "a", NA, "b"))
iris %>% as_tibble() %>% rename_with(~ str_c("a rather long name for ", .x)) %>% head(2)

# A model within a verb finds the group's columns first, and plyr knows no groups
mpg <- wt <- 1:3
by_am <- group_by(mtcars, am)
by_am %>% summarise(slope = lm(mpg ~ wt) %>% coef() %>% last(), p = t.test(mpg ~ vs)$p.value)
by_am %>% plyr::summarise(m = mean(mpg))
by_am %>% plyr::mutate(m = mean(mpg)) %>% select(m) %>% head(4)
map_chr(list(), toupper)

# Integers stay integers in a group that has none of their missing values
airquality %>% group_by(Month) %>% summarise(most = max(Solar.R, na.rm = TRUE)) %>% tail(2)
airquality %>% nest(.by = Month) %>% tail(1) %>% unnest(data) %>% slice(1)
mtcars %>% count(cyl, low = na_if(gear, 5) < 4) %>% pivot_wider(names_from = low, values_from = n, values_fill = 0)
