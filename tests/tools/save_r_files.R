# Write the files that the tests of readRDS and load read.
# usage, from the project's root: Rscript tests/tools/save_r_files.R

setwd("tests/data/files/saved")
doses <- c("low", "medium", "high")
plants <- data.frame(
  weight = c(4.17, NA, 5.18, 0.1 + 0.2),
  leaves = c(3L, 5L, NA, 8L),
  dose = factor(c("high", "low", NA, "low"), doses, ordered = TRUE),
  site = c("Zürich", NA, "None", "Bern"),
  alive = c(TRUE, NA, FALSE, TRUE),
  sown = as.Date(c("2024-01-15", NA, "1969-12-31", "2024-03-01")),
  plot = 1:4,
  row.names = c("a", "b", "c", "d")
)
saveRDS(plants, "plants.rds")

tibble <- data.frame(x = 1:3, at = as.POSIXct("2024-06-01 12:00", "Europe/Paris") + 0:2)
tibble$z <- scale(tibble$x)
class(tibble) <- c("tbl_df", "tbl", "data.frame")
saveRDS(tibble, "tibble.rds", compress = "xz")

kept <- cars[c(7, 3), ]
heights <- c(ann = 1.7, bo = 1.8)
save(plants, kept, heights, file = "workspace.RData")

coded <- data.frame(
  y = c(1, 3, 2, 7, 5, 6), by_matrix = gl(3, 2), by_name = gl(2, 1, 6),
  answer = addNA(factor(c("no", NA, "yes", NA, "no", "yes")))
)
contrasts(coded$by_matrix) <- contr.helmert(3)
contrasts(coded$by_name) <- "contr.sum"
coded$read <- strptime(c(paste0("2024-0", 3:7, "-31 08:30"), NA), "%Y-%m-%d %H:%M", "Asia/Tokyo")
saveRDS(coded, "coded.rds")

twice <- compiler::cmpfun(function(x) vapply(x, function(v) 2 * v, 0))
outer <- compiler::cmpfun(eval(bquote(function(x) .(twice)(x) + 1)))
oddments <- list(as.raw(1:3), rlang::new_weakref(globalenv()), .BaseNamespaceEnv)
counts <- table(wool = warpbreaks$wool, tension = warpbreaks$tension)
fit <- lm(weight ~ height, women)
save(outer, oddments, counts, fit, women, file = "session.RData")
saveRDS(1:2e9, "endless.rds")

survey <- data.frame(
  sex = haven::labelled_spss(c(1, 2, 9), c(male = 1, female = 2, refused = 9), na_values = 9),
  mood = haven::labelled(1:3, c(middling = 2L)), age = c(31L, 45L, 27L),
  asked = as.Date("2024-01-15") + 0:2
)
haven::write_sav(survey, "survey.sav")
survey$sex <- haven::labelled(c(2L, 1L, NA), c(male = 1L, female = 2L, other = 3L))
haven::write_dta(survey, "survey.dta", version = 12)
