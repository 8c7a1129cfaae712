model.matrix(~ group, data = PlantGrowth[c(1, 11, 21), ])
poly(c(1, 2, 4, 8, 9), 2)
