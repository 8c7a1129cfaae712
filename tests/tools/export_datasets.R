# Export the data sets, one JSON file each, with their types, levels and row names.
# usage, from the project's root: Rscript tests/tools/export_datasets.R

frames <- Filter(function(name) is.data.frame(get(name)), ls("package:datasets"))
textbook <- c(
  "Auto", "Carseats", "College", "Credit", "Default", "Hitters", "Portfolio", "Smarket", "Wage",
  "Weekly"
)
changed <- Filter(
  function(name) !identical(getExportedValue("ISLR", name), getExportedValue("ISLR2", name)),
  textbook
)
shipped <- list(
  datasets = c(frames, ls("package:datasets", pattern = "^(state|stack)[.]")),
  MASS = c("birthwt", "Boston", "Cars93", "cats", "epil", "forbes", "mcycle", "oats", "whiteside"),
  carData = c("Davis", "Duncan", "Moore", "Prestige", "Salaries"),
  ISLR = textbook,
  ISLR2 = c("Boston", changed),
  faraway = c(
    "aatemp", "cheddar", "chredlin", "coagulation", "corrosion", "divusa", "fat", "fruitfly",
    "gala", "odor", "ozone", "pipeline", "prostate", "rats", "sat", "savings", "seatpos",
    "stat500", "teengamb", "uswages"
  ),
  AER = c(
    "Affairs", "CASchools", "CigarettesSW", "CPS1985", "CPSSWEducation", "HMDA", "Journals",
    "MASchools", "TeachingRatings"
  ),
  lme4 = c("cbpp", "Dyestuff2", "Pastes", "Penicillin", "sleepstudy"),
  lmtest = "USDistLag",
  sandwich = "Investment",
  nlme = "Orthodont",
  plm = "Grunfeld",
  palmerpenguins = "penguins"
)

strings <- function(x) jsonlite::toJSON(as.character(x))

# 15 digits where they give the same double back, else 17.
numbers <- function(x) {
  text <- sprintf("%.15g", as.double(x))
  text[is.na(x)] <- "null"
  parsed <- jsonlite::fromJSON(sprintf("[%s]", paste(text, collapse = ",")))
  inexact <- which(parsed != x)
  text[inexact] <- sprintf("%.17g", x[inexact])
  sprintf("[%s]", paste(text, collapse = ","))
}

column <- function(name, x) {
  kind <- if (is.ts(x)) "numeric" else class(x)[1]
  if (is.character(x)) x <- factor(x, unique(x))
  levels <- if (is.factor(x)) sprintf('"levels": %s, ', strings(levels(x))) else ""
  sprintf('  "%s": {"class": "%s", %s"values": %s}', name, kind, levels, numbers(unclass(x)))
}

row_labels <- function(frame) {
  labels <- rownames(frame)
  if (identical(labels, as.character(seq_along(labels)))) return("null")
  if (all(grepl("^[1-9][0-9]*$", labels))) numbers(labels) else strings(labels)
}

for (package in names(shipped)) for (name in shipped[[package]]) {
  value <- if (package %in% c("AER", "plm", "sandwich")) get(data(list = name, package = package)) else getExportedValue(package, name)
  kind <- if (is.matrix(value)) "matrix" else if (is.atomic(value)) "vector" else "list"
  frame <- if (is.data.frame(value)) value else as.data.frame(value)
  if (is.data.frame(value)) kind <- if (inherits(value, "tbl_df")) "tibble" else "data.frame"
  if (is.mts(value)) {
    stopifnot(frequency(value) == 1)
    kind <- "ts"
    rownames(frame) <- time(value)
  }
  columns <- paste(mapply(column, names(frame), frame), collapse = ",\n")
  folder <- file.path("polyformula/data/datasets/data", package)
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  writeLines(
    sprintf('{"class": "%s", "rows": %s, "columns": {\n%s\n}}', kind, row_labels(frame), columns),
    file.path(folder, paste0(name, ".json"))
  )
}

credit <- function(package) {
  about <- packageDescription(package)
  licence <- if (package == "datasets") "GPL-2 or GPL-3, as part of R" else about$License
  sprintf("| %s | %s | %s | %s |", package, about$Version, gsub(" | ", " or ", licence, fixed = TRUE),
          paste(shipped[[package]], collapse = ", "))
}
writeLines(c(
  "# The licences of the data sets", "",
  "polyformula's MIT licence covers its code, and not the files in these folders. Each folder holds data sets",
  "of one R package, with the values unchanged and written as JSON, and keeps that package's licence.",
  "The package's source is at https://cran.r-project.org/package=NAME, and that of `datasets` is part of R's.",
  "The GPL is in GPL-2.txt and GPL-3.txt, beside this notice. The manual's page on data sets credits each source.", "",
  "| Package | Version | Licence | Data sets |", "|---|---|---|---|", sapply(names(shipped), credit)
), "polyformula/data/datasets/data/NOTICE.md")
for (name in c("GPL-2", "GPL-3")) {
  text <- readLines(file.path(R.home("share"), "licenses", name))
  writeLines(text, sprintf("polyformula/data/datasets/data/%s.txt", name))
}
