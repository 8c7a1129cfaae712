# Record the coordinates that R draws, from the device's display list.
# usage: Rscript tests/tools/record_plots.R   (from the root of the repository)

library(ggplot2)
pdf(NULL)
dev.control("enable")

drawn <- function(picture) {
  force(picture)
  calls <- lapply(recordPlot()[[1]], function(entry) as.list(entry[[2]]))
  named <- function(name) Filter(function(call) identical(call[[1]]$name, name), calls)
  series <- function(types) {
    found <- Filter(function(call) call[[3]] %in% types, named("C_plotXY"))
    lapply(found, function(call) list(x = unname(call[[2]]$x), y = unname(call[[2]]$y)))
  }
  texts <- named("C_text")
  list(
    points = series(c("p", "h"))[[1]],
    lines = series("l"),
    straight = unlist(lapply(named("C_abline"), function(call) call[2:3]), use.names = FALSE),
    labels = as.character(texts[[length(texts)]][[3]])
  )
}

fits <- list(
  plain = lm(mpg ~ wt + hp, mtcars),
  weighted = lm(mpg ~ wt, mtcars, weights = cyl - 4),
  excluded = lm(Ozone ~ Wind + I(2 * Wind), head(airquality, 40), na.action = na.exclude),
  offset = lm(Volume ~ Girth + offset(Height / 3), trees),
  logistic = glm(am ~ wt, binomial, mtcars),
  gamma = glm(Volume ~ log(Girth), Gamma("log"), trees, weights = Height)
)
panels <- lapply(fits, function(fit) lapply(1:6, function(k) drawn(plot(fit, which = k))))
balanced <- drawn(plot(lm(breaks ~ wool + tension, warpbreaks), which = 5))

boxes <- boxplot(decrease ~ treatment, OrchardSprays[-(1:5), ], plot = FALSE)[c("stats", "out")]
quantiles <- lapply(list(few = BOD$demand, many = head(airquality$Ozone, 40)), function(y) {
  points <- qqnorm(y)
  qqline(y)
  list(x = points$x, line = unlist(as.list(tail(recordPlot()[[1]], 1)[[1]][[2]])[2:3], use.names = FALSE))
})

speeds <- data.frame(speed = c(4, 14.5, 25))
link <- predict(fits$logistic, data.frame(wt = range(mtcars$wt)), se.fit = TRUE)
bands <- list(
  confidence = predict(lm(dist ~ poly(speed, 2), cars), speeds, interval = "confidence"),
  prediction = exp(predict(lm(log(dist) ~ speed, cars), speeds, interval = "prediction", level = 0.9)),
  logistic = plogis(link$fit + outer(link$se.fit, qnorm(c(0.5, 0.025, 0.975))))
)

smooth <- function(mapping, ...) {
  layer <- stat_smooth(method = "lm", formula = y ~ poly(x, 2), n = 5, ...)
  layer_data(ggplot(mtcars, mapping) + layer)[c("x", "y", "ymin", "ymax")]
}
smoothers <- list(
  plain = smooth(aes(wt, mpg)),
  grouped = smooth(aes(wt, mpg, colour = factor(am), weight = hp), level = 0.8, fullrange = TRUE)
)

jsonlite::write_json(
  list(
    version = R.version.string, panels = panels, balanced = balanced, boxes = boxes,
    quantiles = quantiles, bands = bands, smoothers = smoothers,
    depth_intervals = co.intervals(quakes$depth)
  ),
  "tests/plots/recorded.json",
  digits = I(9), dataframe = "columns", na = "null"
)

jsonlite::write_json(
  as.list(setNames(rgb(t(col2rgb(colors())), maxColorValue = 255), colors())),
  "polyformula/plots/colours.json",
  auto_unbox = TRUE
)
