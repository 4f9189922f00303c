# Reference values from R's survey package, for tests/test_against_r.py.
# Run it in this folder: Rscript survey.R. It simulates the orders, then writes expected.csv.
suppressPackageStartupMessages(library(survey))
set.seed(1)
items <- c("a", "b", "c", "d")
prices <- c(80, 120, 180, 250)
target <- c(0.25, 0.25, 0.2, 0.3)
n <- 300
results <- NULL
keep <- function(case, design) {
  mean <- svymean(~value, design)
  w <- weights(design)
  results <<- rbind(results, data.frame(case, estimate = coef(mean), error = c(SE(mean)), effective = sum(w)^2 / sum(w^2)))
}

# One item an order, with discounts that are deeper on delivery.
singles <- data.frame(order_id = 1:n, item = sample(items, n, TRUE, c(0.4, 0.3, 0.15, 0.15)))
singles$channel <- ifelse(runif(n) < 0.2 + 0.3 * (singles$item == "d"), "delivery", "dine in")
singles$value <- round(prices[match(singles$item, items)] * (1 - runif(n) * (0.1 + 0.3 * (singles$channel == "delivery"))), 2)
singles$date <- as.character(as.Date("2025-01-01") + sample(0:29, n, TRUE))
write.csv(singles, "singles.csv", row.names = FALSE, quote = FALSE)
by_item <- data.frame(item = items, Freq = n * target)
by_channel <- data.frame(channel = c("delivery", "dine in"), Freq = n * c(0.5, 0.5))
plain <- svydesign(~1, weights = rep(1, n), data = singles)
keep("post-stratified", postStratify(plain, ~item, by_item))
keep("post-stratified by day", postStratify(svydesign(~date, weights = rep(1, n), data = singles), ~item, by_item))
keep("raked", rake(plain, list(~item, ~channel), list(by_item, by_channel), control = list(maxit = 200, epsilon = 1e-12)))

# Baskets, with a deeper discount on large ones.
units <- matrix(rpois(4 * n, rep(c(1, 0.8, 0.4, 0.4), each = n)), n, dimnames = list(NULL, items))
units[rowSums(units) == 0, 1] <- 1
paid <- round(sweep(units, 2, prices, "*") * (1 - runif(n) * ifelse(rowSums(units) > 3, 0.4, 0.1)), 2)
lines <- data.frame(order_id = c(row(units)), item = items[col(units)], quantity = c(units), value = c(paid))
write.csv(lines[lines$quantity > 0, ], "baskets.csv", row.names = FALSE, quote = FALSE)
orders <- data.frame(units, value = rowSums(paid))
fit <- function(w) {
  calibrate(svydesign(~1, weights = w, data = orders), ~ a + b + c + d, n * c(1, 3 * target), calfun = "raking", epsilon = 1e-12)
}
keep("calibrated", fit(rep(1, n)))
# survey takes residuals under the starting weights, and forecast under the final ones.
# Starting from the final weights makes the two the same.
keep("calibrated from its own weights", fit(weights(fit(rep(1, n)))))

write.csv(results, "expected.csv", row.names = FALSE, quote = FALSE)
