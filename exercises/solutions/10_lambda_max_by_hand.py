"""10. lambda_max for a logistic model, by hand."""

probability = 0.4  # mean(y)

lasso_lambda_max = 0.32  # C = [1.4, -1.6] / 5
elastic_net_lambda_max = 0.64  # 0.32 / 0.5

zero_at_lambda_max = True  # Equality is allowed at zero.
zero_at_twice_lambda_max = True  # lambda_max is the smallest such lam.
