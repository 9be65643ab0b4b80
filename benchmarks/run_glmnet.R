# Time glmnet's path, or its cross-validation, on the problem in a folder. `paths.py` runs this.
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
job <- jsonlite::fromJSON("job.json")
numbers <- function(file) readBin(file, "double", file.size(file) / 8)

X <- if (job$sparse) {
  Matrix::sparseMatrix(numbers("rows") + 1, numbers("columns") + 1, x = numbers("X"),
                       dims = c(job$n, job$p))
} else matrix(numbers("X"), job$n, job$p)
y <- numbers("y")
lams <- numbers("lams")

# glmnet divides a gaussian ridge term by sd(y). Giving it y / sd(y) undoes that exactly.
unit <- if (job$family == "gaussian") sqrt(mean((y - mean(y))^2)) else 1
l1 <- job$l1_ratio / unit
strength <- l1 + 1 - job$l1_ratio
settings <- list(X, y / unit, family = job$family, alpha = l1 / strength, lambda = lams * strength,
                 standardize = job$sparse, thresh = job$tol, maxit = 1e8)
if (!is.null(job$folds)) settings$foldid <- job$folds

times <- c()
while (length(times) < job$repeats && sum(times) < 5) {
  start <- Sys.time()
  fit <- suppressWarnings(do.call(if (is.null(job$folds)) "glmnet" else "cv.glmnet", settings))
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
if (!is.null(job$folds)) fit <- fit$glmnet.fit
writeBin(c(min(times), unit * as.vector(as.matrix(coef(fit)))), "out")
