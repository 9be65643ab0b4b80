# The glmnet fits that 08-auditing-libraries reads. With glmnet 5, from the repository's root:
#   Rscript tutorials/data/make_fits.R
library(glmnet)

diabetes <- read.csv("glmkkt/datasets/diabetes.csv")
x <- as.matrix(diabetes[, 1:10])
y <- diabetes[, 11]
tight <- list(thresh = 1e-20, maxit = 1e7)

saveRDS(glmnet(x, y), "tutorials/data/lasso.rds")
saveRDS(glmnet(x, y, control = tight), "tutorials/data/lasso-tight.rds")
net <- glmnet(x, y, alpha = 0.5, lambda = 2, control = tight)
saveRDS(net, "tutorials/data/elastic-net.rds")

cat("glmnet", format(packageVersion("glmnet")), "on", R.version.string, "\n")
