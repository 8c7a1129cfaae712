# Export R's classic data sets, one JSON file each, with their types, levels and row names.
# usage, from the project's root: Rscript tests/tools/export_datasets.R

shipped <- c(
  "airquality", "anscombe", "attitude", "BOD", "cars", "ChickWeight", "chickwts", "CO2", "DNase",
  "esoph", "faithful", "Formaldehyde", "Indometh", "infert", "InsectSprays", "iris",
  "LifeCycleSavings", "Loblolly", "longley", "morley", "mtcars", "npk", "Orange", "OrchardSprays",
  "penguins", "PlantGrowth", "pressure", "Puromycin", "quakes", "rock", "sleep", "stackloss",
  "swiss", "Theoph", "ToothGrowth", "trees", "USArrests", "USJudgeRatings", "warpbreaks", "women"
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
  levels <- if (is.factor(x)) sprintf('"levels": %s, ', strings(levels(x))) else ""
  sprintf('  "%s": {"class": "%s", %s"values": %s}', name, class(x)[1], levels, numbers(unclass(x)))
}

for (name in shipped) {
  frame <- get(name, "package:datasets")
  labels <- attr(frame, "row.names")
  rows <- if (identical(as.character(labels), as.character(seq_along(labels)))) {
    "null"
  } else if (is.integer(labels)) {
    numbers(labels)
  } else {
    strings(labels)
  }
  columns <- paste(mapply(column, names(frame), frame), collapse = ",\n")
  writeLines(
    sprintf('{"rows": %s, "columns": {\n%s\n}}', rows, columns),
    file.path("polyformula/data/datasets/data", paste0(name, ".json"))
  )
}
