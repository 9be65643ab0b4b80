# Writes the files beside it with R and glmnet: Rscript make.R
library(glmnet)
set.seed(1)
n <- 40
x <- round(matrix(rnorm(n * 4), n) %*% diag(c(10, 1, 3, 0.5)) + 2, 3)
colnames(x) <- c("age", "blood pressure", "2h glucose", "bmi")
y <- round(drop(x %*% c(0.2, 0, -1, 2)) + rnorm(n), 3)
frame <- data.frame(x, y, check.names = FALSE)
write.csv(frame, "data.csv")
write.csv2(frame, "data_semicolons.csv")
write.table(frame, "data_spaces.txt")

tight <- function(...) glmnet(..., control = list(thresh = 1e-24))
path <- tight(x, y, nlambda = 5)
write.csv(as.matrix(coef(path)), "path.csv")
write.csv2(as.matrix(coef(path)), "path_semicolons.csv")
write.csv(path$lambda, "path_lambda.csv")

# One fit of the unstandardized lasso at 0.25, saved in the ways that R users save it.
one <- function(x) coef(tight(x, y, lambda = 0.25, standardize = FALSE))
b <- as.matrix(one(x))
write.csv(b, "one.csv")
write.table(b, "one_spaces.txt")
write.csv(t(b), "one_across.csv")
write.csv(as.numeric(b), "one_vector.csv")
write.csv(as.matrix(one(unname(x))), "one_unnamed.csv")
write.csv(as.matrix(one(as.matrix(read.csv("data.csv")[2:5]))), "one_renamed.csv")
write.csv(data.frame(term = rownames(b), estimate = as.numeric(b)), "one_frame.csv")
write.csv(as.matrix(one(model.matrix(y ~ ., frame))), "one_model_matrix.csv")
grid <- tight(x, y, lambda = c(0.5, 0.25), standardize = FALSE)
write.csv(as.matrix(coef(grid, s = c(0.5, 0.25))), "labelled.csv")

status <- ifelse(y + 3 * rnorm(n) > median(y), "ill", "well")
w <- sample(1:3, n, replace = TRUE)
write.csv(data.frame(x, status, w, check.names = FALSE), "cases.csv", row.names = FALSE)
mix <- 0.5
logistic <- glmnet(x, status, family = "binomial", weights = w, alpha = mix,
                   lambda = c(0.1, 0.02), control = list(thresh = 1e-24))
saveRDS(logistic, "logistic.rds")
write.csv(as.matrix(coef(logistic)), "logistic.csv")
saveRDS(glmnet(x, y, nlambda = 5, control = list(thresh = 1e-24)), "path.rds")
factors <- c(0, 1, 1, 1)
saveRDS(cv.glmnet(x, y, nlambda = 5, nfolds = 4, penalty.factor = factors,
                  control = list(thresh = 1e-24)), "cv.rds")
