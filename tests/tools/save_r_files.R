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

codes <- data.frame(
  site = as.character(c(1, NA, NaN, 1e5, 0.1 + 0.2)), id = as.character(c(100000L, NA, 1:3))
)
saveRDS(codes, "codes.rds", compress = "zstd")

visits <- data.frame(day = c(21978, NA), at = c(1.9e12, 1.9e12 + 1000), month = c(720, 721))
shown <- c("%tdDD/NN/CCYY", "%tcDDmonCCYY_HH:MM", "%tm")
for (k in 1:3) attr(visits[[k]], "format.stata") <- shown[k]
haven::write_dta(visits, "visits.dta")
visits <- data.frame(took = hms::hms(c(3661, 90000)), day = as.Date("1950-03-04") + 0:1)
haven::write_sav(visits, "visits.sav")

# A package of our own, as source and as R installs it.
source <- file.path(tempdir(), "orchard")
dir.create(file.path(source, "data"), recursive = TRUE)
writeLines(
  c("Package: orchard", "Version: 1.2-3", "License: CC0", "LazyData: yes", "LazyDataCompression: xz"),
  file.path(source, "DESCRIPTION")
)
writeLines("", file.path(source, "NAMESPACE"))
apples <- data.frame(size = ordered(c("small", "big"), c("small", "big")), count = 1:2, row.names = c("a", "b"))
pears <- tibble::tibble(weight = c(1.5, 2))
rain <- ts(1:3, start = 1990)
save(apples, pears, file = file.path(source, "data", "fruit.rda"), compress = "xz")
save(rain, file = file.path(source, "data", "rain.RData"))
writeLines(c("soil;depth", "sand;1", "clay;2"), file.path(source, "data", "plots.csv"))
writeLines("made <- 1:3", file.path(source, "data", "made.R"))
here <- getwd()
dir.create(library <- tempfile())
install.packages(source, lib = library, repos = NULL, quiet = TRUE)
installed <- c("DESCRIPTION", paste0("data/Rdata.", c("rdb", "rdx", "rds")))
setwd(library)
tar(file.path(here, "orchard_installed.tgz"), file.path("orchard", installed), "gzip", tar = "tar")
setwd(dirname(source))
tar(file.path(here, "orchard_1.2-3.tar.gz"), "orchard", "gzip", tar = "tar")
