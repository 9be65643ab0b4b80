# Writes data.csv and expected.csv. Run it in this folder:
#     Rscript expected.R
# The committed tables come from glmnet 5.0 on R 4.5.3.
library(glmnet)
glmnet.control(fdev = 0, thresh = 1e-20, maxit = 1e7)

set.seed(1)
n <- 60
x <- (matrix(rnorm(n * 5), n) + rnorm(n)) %*% diag(c(1, 2, 0.5, 1, 3))
x <- round(x + 1, 2)
colnames(x) <- paste0("x", 1:5)
eta <- drop(scale(x) %*% c(0.7, -0.6, 0.4, -0.4, 0))
data <- data.frame(
  x,
  gaussian = round(3 * eta + rnorm(n), 2),
  binomial = rbinom(n, 1, plogis(2 * eta)),
  poisson = rpois(n, exp(1 + eta)),
  weights = sample(1:4, n, replace = TRUE),
  offset = round(rnorm(n, sd = 0.3), 2),
  fold = sample(rep(1:4, c(12, 14, 16, 18)))
)
write.csv(data, "data.csv", row.names = FALSE, quote = FALSE)

weighted <- list(weights = data$weights, offset = data$offset)
cases <- list(
  plain = list(standardize = FALSE),
  net = c(weighted, list(alpha = 0.4, penalty.factor = c(0, 2, 0.5, 1, 1.5))),
  limits = c(weighted, list(
    lower.limits = c(-Inf, -0.1, -Inf, -Inf, 0), upper.limits = c(0.3, Inf, Inf, Inf, Inf)
  )),
  origin = list(intercept = FALSE)
)

for (family in c("gaussian", "binomial", "poisson")) for (case in names(cases)) {
  # By name, glmnet's Gaussian ridge term is divided by sd(y). The family object's is not.
  kind <- if (family == "gaussian" && case == "net") gaussian() else family
  settings <- c(list(x = x, y = data[[family]], family = kind), cases[[case]])
  grid <- do.call(glmnet, c(settings, nlambda = 8))$lambda
  cv <- do.call(cv.glmnet, c(settings, list(lambda = grid, foldid = data$fold)))
  fit <- cv$glmnet.fit
  table <- data.frame(
    lam = grid, intercept = fit$a0, t(as.matrix(fit$beta)), ratio = fit$dev.ratio,
    mean = cv$cvm, se = cv$cvsd, min = +(grid == cv$lambda.min), one_se = +(grid == cv$lambda.1se)
  )
  first <- family == "gaussian" && case == "plain"
  write.table(
    cbind(family, case, signif(table, 10)), "expected.csv",
    sep = ",", quote = FALSE, row.names = FALSE, col.names = first, append = !first
  )
}
