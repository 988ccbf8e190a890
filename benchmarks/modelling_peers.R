# CPU seconds for one unit of work in R. Run by modelling.py: Rscript modelling_peers.R validate|lasso|mice EXAMPLES
arguments <- commandArgs(TRUE)
cohort <- function(name) read.csv(file.path(arguments[2], name, "synthetic.csv.gz"), na.strings = "", stringsAsFactors = TRUE)
cpu <- function(work) sum(system.time(work)[1:2])
fill <- function(v) ifelse(is.na(v), median(v, na.rm = TRUE), v)
set.seed(1)

jobs <- list(
  # One bootstrap replicate of study A. rms resamples the finished design matrix, so it does less than cvaudit.
  validate = function() {
    suppressMessages(library(rms))
    d <- cohort("cardio")
    x <- data.matrix(d[2:10])
    x[, 6:9] <- log1p(x[, 6:9])
    z <- scale(cbind(apply(x, 2, fill), is.na(x[, c(1, 5:9)])))
    colnames(z) <- paste0("x", 1:15)
    fit <- lrm(d$Cardio ~ z, x = TRUE, y = TRUE, penalty = 1, penalty.matrix = diag(15))
    cpu(validate(fit, B = 500)) / 500
  },
  # One 10-fold tuned LASSO of study B on a resample, with fills and knots fixed beforehand.
  lasso = function() {
    suppressMessages(library(glmnet))
    d <- subset(cohort("admission"), as.character(test_date) < "2020-05-01")
    spline <- function(v) Hmisc::rcspline.eval(fill(v), knots = quantile(v, c(.1, .5, .9), na.rm = TRUE), inclx = TRUE)
    x <- cbind(model.matrix(~., d[4:35])[, -1], do.call(cbind, lapply(d[c(3, 36:46)], spline)))
    stopifnot(ncol(x) == 59)
    cpu(for (b in 1:5) {
      i <- sample(nrow(x), replace = TRUE)
      cv.glmnet(x[i, ], d$hospitalised[i], family = "binomial", type.measure = "auc")
    }) / 5
  },
  # Five imputations of five cycles for study A.
  mice = function() {
    suppressMessages(library(mice))
    d <- transform(cohort("cardio")[-1], Cough = factor(Cough), IschemicCAD = factor(IschemicCAD))
    cpu(for (b in 1:5) mice(d, m = 5, maxit = 5, printFlag = FALSE)) / 5
  })
cat(jobs[[arguments[1]]](), "\n")
