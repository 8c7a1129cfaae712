library(MASS)
library(tidyverse)
library(modelr)
library(broom)

d <- data.frame(
  x = c(1.5, NA, -1, 2, 1.5, 4, 0.5, 2), i = as.integer(c(3, 1, 2, 2, 9, 4, 1, 3)),
  s = c("b", "B", NA, "a", "b", "é", "a", "B"), l = c(TRUE, NA, FALSE, TRUE, TRUE, FALSE, NA, TRUE),
  f = factor(c("lo", "hi", "hi", NA, "lo", "mid", "hi", "lo"), c("lo", "mid", "hi", "unused")),
  `a b` = c(7, 7, 20, 0.1, 7, 20, 7, 0.1), check.names = FALSE
)
d$day <- as.Date("2024-01-01") + c(1, 40, 2, NA, 1, 2, 40, 3)
glimpse(d)
d %>% group_by(f) %>% glimpse()

# Rows: missing conditions, stable sorts, capitals first, and row names
d %>% filter(x != 2, l | s == "a")
d %>% filter(x > mean(x, na.rm = TRUE), .by = s)
d %>% filter(if_any(c(x, s), is.na))
d %>% arrange(desc(s), f) %>% select(s, f, i)
d %>% arrange(abs(x - 2), -i) %>% pull(i)
mtcars %>% filter(between(hp, 100, 110)) %>% arrange(desc(mpg)) %>% select(mpg:hp)
mtcars %>% slice(c(1, 1, 40, 2)) %>% select(1, last_col())
cars[c(5, 3), ] %>% mutate(z = 1)
cars[c(5, 3), ] %>% drop_na()
d %>% distinct(`a b`, l)
d %>% drop_na(where(is.numeric), f) %>% slice_tail(n = 2)
d %>% group_by(f) %>% slice_max(x, n = 1)
d %>% slice_min(x, n = 3, with_ties = FALSE)
d %>% top_n(2, `a b`)
set.seed(4)
d %>% group_by(l) %>% sample_frac(0.5) %>% pull(i)
d %>% slice_sample(n = 3, weight_by = i) %>% pull(i)
sample_n(cars, 2)

# Columns
wanted <- c("l", "x")
d %>% select(all_of(wanted), code = s, starts_with("D")) %>% head(2)
d %>% select(-(x:l), -contains(" ")) %>% names()
d %>% group_by(s) %>% select(where(is.numeric) & !i) %>% names()
d %>% relocate(day, .after = i) %>% rename(first = 1) %>% names()
d %>% transmute(
  size = case_when(x < 1 ~ "small", x < 3 ~ "middling", TRUE ~ "other"),
  level = if_else(l, f, NA), code = recode(s, a = "A", b = "B"), filled = coalesce(x, `a b`),
  before = lag(s), after = lead(x, 2, default = 0), rank = min_rank(desc(x)), half = ntile(x, 2),
  blank = na_if(i, 2), known = replace_na(s, "?"), self = row_number()
)
d %>% group_by(s) %>% mutate(share = i / sum(i), running = cumsum(share), x = NULL) %>% head(4)
d %>% mutate(across(c(x, i), list(twice = ~ .x * 2, root = function(v) sqrt(abs(v))))) %>% tail(2)
d %>% mutate_if(is.character, as.factor) %>% pull(s)
levels(fct_relevel(d$f, "hi"))
levels(fct_infreq(d$s))
levels(fct_reorder(d$s, d$i, .desc = TRUE))
fct_recode(fct_rev(d$f), top = "hi", top = "mid")

# Groups: a missing key is a group, an unused level is none, and groups last in a variable
by_level <- d %>% group_by(f, l)
counts <- by_level %>% summarise(n = n(), m = mean(x), se = sd(i) / sqrt(n), ss = sum((x - m)^2))
counts
counts %>% mutate(share = n / sum(n))
counts %>% summarise(most = max(n))
d %>% summarise(kinds = n_distinct(f), latest = max(day), first = first(x), .by = s)
d %>% count(s, big = i > 2, sort = TRUE)
d %>% add_count(f, wt = x) %>% pull(n)
d %>% summarise(across(where(is.numeric), ~ mean(.x, na.rm = TRUE), .names = "mean_{.col}"), n = n())
d %>% summarise_at(vars(i, `a b`), list(least = min, most = max))
mtcars %>% group_by(cyl) %>% summarise(mean(mpg), sd = sd(mpg), median(hp))
mtcars %>% group_by(am) %>% summarise(slope = coef(lm(mpg ~ wt))[2])
d %>% filter(i > 100) %>% group_by(s) %>% summarise(m = mean(x))
mean_by <- function(data, column, i) data %>% filter(i > 1) %>% summarise(m = mean(.data[[column]]))
mean_by(d, "a b", 100)

# Joins and shapes
e <- tribble(~s, ~k, ~x, "b", 1, 10, NA, 2, 20, "z", 3, 30, "b", 4, 40)
few <- d %>% select(s, i, x) %>% head(4)
left_join(few, e, by = "s")
full_join(few, e, by = join_by(s, i == k), suffix = c("", "_e"))
right_join(few, e, by = c(i = "k"))
anti_join(d, e, by = "s") %>% pull(i)
bind_rows(old = few, new = e, .id = "from")
bind_cols(few, e) %>% names()
tibble(a = 1:3, b = a^2, `c d` = b > 1)
head(mtcars, 2) %>% rownames_to_column("car") %>% select(car, mpg) %>% column_to_rownames("car")
na.omit(as_tibble(d))
long <- few %>% pivot_longer(c(i, x), names_to = "what", values_drop_na = TRUE)
long
long %>% pivot_wider(names_from = what, values_fill = 0)
few %>% gather(key, value, -s) %>% spread(key, value)
fit <- lm(log(dist) ~ speed, cars)
head(cars, 3) %>% add_predictions(fit) %>% add_residuals(fit, var = "miss")

# With models, and the script's own functions
square <- function(v) v^2
cars %>% filter(speed > 9) %>% mutate(z = square(speed)) %>% slice(1:9) %>% lm(dist ~ z, data = .)
mtcars %>% group_by(cyl) %>% summarise(tidy(lm(mpg ~ wt))[2, 1:3])
mtcars %>% split(.$cyl) %>% map_dbl(~ coef(lm(mpg ~ wt, data = .x))[2])
augment(lm(mpg ~ wt, mtcars)) %>% slice_max(.cooksd, n = 2) %>% select(.rownames, .cooksd)
dplyr::setdiff(d, slice(d, 2:7)) %>% rename_with(toupper)
expand_grid(a = 1:2, b = c("u", "v"))
