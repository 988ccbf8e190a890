# Writes methods.json: R's answers for single methods, on the synthetic cohorts. Run from this folder.
suppressMessages(for (p in c("rms", "glmnet", "pROC", "mice", "metafor", "jsonlite")) library(p, character.only = TRUE))
d <- read.csv("../../schemas/examples/admission/synthetic.csv.gz", na.strings = "")
y <- d$hospitalised
x <- as.matrix(d[c("age", "cough", "fever", "dyspnoea", "copd", "diabetes")])
stopifnot(!anyNA(x))
named <- function(v, names) as.list(setNames(as.numeric(v), names))
terms <- c("intercept", colnames(x))

net <- glmnet(x, y, "binomial", alpha = 0.3, lambda = 0.02, thresh = 1e-14)
path <- glmnet(x, y, "binomial")
knots <- quantile(d$age, c(.05, .275, .5, .725, .95), names = FALSE)
spline <- glm(y ~ rcs(age, knots) * fever, binomial, d)

# Rows are grouped into made-up patients, three at a time.
patient <- (seq_along(y) - 1) %/% 3
robust <- robcov(lrm(y ~ x, x = TRUE, y = TRUE, eps = 1e-10), patient)

small <- plogis(-3 + 0.03 * d$age)
large <- plogis(-3.5 + 0.03 * d$age + 0.8 * d$dyspnoea + 0.3 * d$fever)
paired <- roc.test(roc(y, large, quiet = TRUE), roc(y, small, quiet = TRUE), method = "delong")
joint <- confint.default(glm(y ~ qlogis(large), binomial))
offset <- confint.default(glm(y ~ 1, binomial, offset = qlogis(large)))
smooth <- approx(lowess(large, y, iter = 0, delta = 0), xout = c(.1, .2, .3, .4), ties = mean)

effects <- c(0.62, 1.05, 0.81, 1.38, 0.95, 0.70)
errors <- c(0.10, 0.15, 0.08, 0.20, 0.12, 0.25)
meta <- rma(effects, sei = errors, method = "REML", test = "adhoc", control = list(threshold = 1e-12))

estimates <- c(0.52, 0.61, 0.43, 0.58, 0.49)
variances <- c(0.020, 0.022, 0.019, 0.025, 0.021)
pooled <- pool.scalar(estimates, variances, n = 60, k = 10)
counts <- rbind(c(12, 3, 0, 7), c(40, 2, 6, 9))

write_json(list(
  elastic_net = named(coef(net), terms), first_lambdas = path$lambda[1:5],
  spline_interaction = as.numeric(coef(spline)), robust_errors = named(sqrt(diag(vcov(robust))), terms),
  paired_auc = as.numeric(paired$conf.int), lowess = smooth,
  calibration_limits = list(calibration_intercept = joint[1, ], calibration_slope = joint[2, ], calibration_in_the_large = offset[1, ]),
  meta = list(effects = effects, errors = errors, mean = c(meta$b, meta$ci.lb, meta$ci.ub), tau = sqrt(meta$tau2), i_squared = meta$I2 / 100,
              prediction = c(meta$b) + c(-1, 1) * qt(.975, 4) * sqrt(meta$tau2 + meta$se^2)),
  rubin = list(estimates = estimates, variances = variances, freedom = 50, error = sqrt(pooled$t), fmi = pooled$fmi,
               high = pooled$qbar + qt(.975, pooled$df) * sqrt(pooled$t)),
  fisher = list(counts = counts, p = fisher.test(counts)$p.value)
), "methods.json", auto_unbox = TRUE, digits = I(10), pretty = TRUE)
