options(knitr.kable.NA = "-")
knitr::kable(data.frame(a = c(1.5, NA), b = c(NA, "x")))
options(knitr.kable.NA = "NA")
