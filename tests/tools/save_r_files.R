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
