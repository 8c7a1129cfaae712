files <- list.files(here::here("data", "raw"), pattern = "csv$", full.names = TRUE)
plants <- do.call(rbind, lapply(files, read.csv))
nrow(plants)
