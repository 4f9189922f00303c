# Usage: Rscript rake.R LINES.csv TARGETS.csv. Prints the seconds in calibrate, and the estimate.
suppressPackageStartupMessages(library(survey))
files <- commandArgs(trailingOnly = TRUE)
lines <- read.csv(files[1])
targets <- read.csv(files[2])$units
orders <- as.data.frame(as.matrix(Matrix::sparseMatrix(lines$order, lines$item, x = lines$units)))
items <- reformulate(names(orders))
orders$value <- as.vector(rowsum(lines$net, lines$order))
design <- svydesign(ids = ~1, weights = rep(1, nrow(orders)), data = orders)
seconds <- system.time(raked <- calibrate(design, items, nrow(orders) * c(1, targets), calfun = "raking"))
cat(seconds[["elapsed"]], format(weighted.mean(orders$value, weights(raked)), digits = 12), "\n")
