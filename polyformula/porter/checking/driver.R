# Run an R script or document a statement at a time. Each statement's print follows a line that
# gives the number of its first line.
local({
  arguments <- commandArgs(TRUE)
  lines <- readLines(arguments[1], warn = FALSE, encoding = "UTF-8")
  mark <- arguments[2]
  # These would stop a script that is run unattended, or reach outside its folder.
  for (name in c("install.packages", "update.packages", "View", "fix", "edit", "help")) {
    assign(name, function(...) invisible(), envir = attach(NULL, name = name))
  }
  # What the porter writes into a script.
  first <- getwd()
  attach(name = "porter", list(
    `<gap>` = function(reason, ...) stop(reason),
    `<remark>` = function(text, name, value) if (!missing(name)) assign(name, value, pos = "porter"),
    `<variable>` = function(name) get(name, "porter"),
    prose = function(...) { list(...); invisible() },
    chunk_runs = function(condition, ...) condition,
    start_in = function(folder) setwd(file.path(first, folder)),
    unkept_folder = function() { dir.create(folder <- tempfile()); folder },
    in_folder = function(folder, file, otherwise = NULL) {
      path <- file.path(folder, file)
      if (is.null(otherwise) || file.exists(path)) path else otherwise
    }
  ))
  options(device = function() grDevices::pdf(NULL), width = 80)
  set.seed(1)
  statements <- parse(text = lines, keep.source = TRUE)
  for (place in seq_along(statements)) {
    cat(mark, attr(statements, "srcref")[[place]][1], "\n", sep = "")
    tryCatch(
      suppressWarnings(suppressMessages({
        result <- withVisible(eval(statements[[place]], globalenv()))
        if (result$visible) {
          print(result$value)
        }
      })),
      error = function(error) cat("Error in R:", conditionMessage(error), "\n")
    )
  }
})
