# The conclusion, and the mitigations in the table of concerns. Each sentence is used when its condition holds.

conclusion:
  # By the set that leads the report: one of the main cohort's, one validation cohort, or several.
  lead:
    apparent: >-
      On the data that it was fitted on, the model has an AUC of {performance.$set.auc}{$at_horizon}. That overstates what it would
      do for new patients.
    corrected: After correction for optimism, the model has an AUC of {performance.$set.auc}{$at_horizon} in patients like those studied.
    evaluation: In these data {$model} has an AUC of {performance.$set.auc}{$at_horizon}.
    cohort: In {$kind} validation ({$set}), {$model} has an AUC of {performance.$set.auc}{$at_horizon}.
    split: In internal validation, on rows held out of the same data ({$set}), {$model} has an AUC of {performance.$set.auc}{$at_horizon}.
    cohorts: Across {$number} validation cohorts, {$model}'s AUC{$at_horizon} runs from {performance.$lowest.auc} to {performance.$highest.auc}.
    cohorts_with_main: Across {$number} cohorts, {$model}'s AUC{$at_horizon} runs from {performance.$lowest.auc} to {performance.$highest.auc}.
  # For each leading validation set: one of the first three, and one of the last three if the slope is off.
  calibration:
    too_high: >-
      Its risks were too high, by {performance.$set.risk_gap} percentage points on average: the mean predicted
      risk{$by_horizon} was {performance.$set.mean_risk} against {performance.$set.observed_risk|%} observed, a
      {$observed_to_expected} of {performance.$set.oe}.
    too_low: >-
      Its risks were too low, by {performance.$set.risk_gap} percentage points on average: the mean predicted
      risk{$by_horizon} was {performance.$set.mean_risk} against {performance.$set.observed_risk|%} observed, a
      {$observed_to_expected} of {performance.$set.oe}.
    within_chance: >-
      The mean predicted risk{$by_horizon} was {performance.$set.mean_risk} against
      {performance.$set.observed_risk|%} observed, a difference that chance could explain.
    not_rising: Observed risk did not rise with predicted risk, and the calibration slope was {performance.$set.calibration_slope}.
    too_extreme: The risks were spread too widely, with a calibration slope of {performance.$set.calibration_slope}.
    too_alike: The risks were spread too narrowly, with a calibration slope of {performance.$set.calibration_slope}.
  # Where several cohorts lead, these begin each one's calibration.
  in_main_cohort: In the evaluation cohort,
  in_development: In the development cohort,
  in_cohort: In {$kind} validation ({$set}),
  # This begins it where the calibration is the apparent one, and another set leads.
  uncorrected: In the development cohort, without correction for optimism,
  hidden: performance is hidden in this copy, since it could give a small count away.
  sites: Site by site, the mean AUC is {clusters.pooled.auc.mean}.
  sites_unimputed: Site by site, with gaps filled as in use and not imputed, the mean AUC is {clusters.pooled.auc.mean}.
  each_update: Each updated model
  each_update_in_a_pack: Each updated model that this copy can show
  updated: "{$each} is given in full, but none has been tested in new patients."
  updated_and_tested: "{$each} is given in full."
  # Gravest first. The conclusion takes the first entry that names a reviewer check which fired.
  reach:
    - checks: [outcome-leak]
      says: Until a leak of the outcome is ruled out, these figures should not be relied on.
    - checks: [other-scale]
      says: A predictor seems to be on another scale in validation, so those figures should not be relied on until that is explained.
    - checks: [fitted-to-cohort]
      says: The model seems to have been fitted to these very patients, so this may be no independent validation.
    - checks: [censoring-ignored]
      says: Censoring was not allowed for, so its risks and their calibration should not be relied on.
    - checks: [no-better-than-null]
      says: Its risks were not reliably more accurate than the {$overall_risk} alone, so the findings are exploratory.
      of_several: >-
        In at least one cohort its risks were not reliably more accurate than the {$overall_risk} alone, so the findings are
        exploratory.
    - checks: [sample-too-small]
      says: The sample is too small for a stable model, so the findings are exploratory.
    - checks: [repeated-looks]
      says: Several plans were tried on the same validation data, so that estimate is not fully independent.
    - checks: [class-weights-miscalibrate]
      says: Class weights distort its outputs, which cannot be read as risks.
    - checks: [miscalibrated]
      says: The model would need recalibrating, and testing again, before use in such patients.
    - checks: [sites-differ]
      says: Its calibration varies between sites, so it would need checking at each.
    - checks: [subgroups-differ]
      says: Its calibration differs between subgroups, so its risks cannot be trusted alike for everyone.
    - checks: [no-net-benefit]
      says: At one or more of the stated thresholds, it does no better than treating everyone or no one.
    - checks: [no-internal-validation, failed-replicates, few-validation-events]
      says: The validation is too weak to say how well it would perform elsewhere.
    - checks: [no-external-validation]
      says: The next step is validation on data from another source.
  close: This study does not show that using the model improves care, and does not make it ready for clinical use.
  synthetic: The data are synthetic, so no result says anything about real patients.

# In a release pack, this stands for a sentence of a reviewer check or a judgement whose figures are hidden.
withheld: the figures are withheld in this copy, since they could give a small count away.

always_limited: >-
  The analysis sees only the extract. Selection of participants and errors of measurement before it was made could bias
  the results in ways that no check here can detect.

# The rows of the table of concerns.
#   probast      the PROBAST domain whose rating the row repeats, unless it is low
#   mitigations  what the study did about such concerns, by the condition under which it is true
topics:
  participants:
    title: Participants
    probast: participants
    mitigations:
      always: The flow diagram accounts for every row of the extract.
  predictors:
    title: Predictors
    probast: predictors
    mitigations:
      always: Every value was checked against the schema's types, levels and limits.
      has_equation: Every coefficient is published.
  outcome:
    title: Outcome
    probast: outcome
    mitigations:
      always: Only declared codes were accepted as outcomes, and no outcome was imputed.
      has_horizon: Every measure allows for censoring.
  missing_data:
    title: Missing data
    mitigations:
      always: Missingness is reported for each column and tested against the outcome.
      uses_mice: Multiple imputation was used, in the primary or a sensitivity analysis.
      varies_missing: Sensitivity analyses vary the handling of missing values.
  analysis:
    title: Analysis
    probast: analysis
    mitigations:
      always: Each measure is given with its own interval where one can be estimated.
      is_shrunk: A penalty shrinks the coefficients.
      has_bootstrap: The whole pipeline was repeated in {bootstrap.used|bootstrap replicate}.
  applicability:
    title: Applicability
    mitigations:
      always: Net benefit is compared with treating everyone and treating no one.
      has_external_cohorts: The model was scored on patients from another time or place.
      has_clusters: Performance was compared between sites.
  governance:
    title: Ethics and governance
    mitigations:
      always: Rows stay in a restricted folder, and inputs and outputs are hashed in the ledger.
      has_subgroups: Performance is reported by subgroup.
