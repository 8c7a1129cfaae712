# Record what ggplot2 draws for each line of tests/porter/ggplots.txt. Run it from the root.
library(ggplot2)
drawn <- lapply(readLines("tests/porter/ggplots.txt"), function(source) {
  layer <- layer_data(eval(str2lang(source)))
  lapply(layer[intersect(c("x", "y", "ymin", "ymax"), names(layer))], as.numeric)
})
jsonlite::write_json(drawn, "tests/porter/ggplots.json", digits = 10)
