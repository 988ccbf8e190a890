# What PROBAST and PROBAST+AI ask, each judged once. A judgement without a rule waits for the assessor.
# The rules are in cvaudit/appraisal/bias/rules/; each picks one of the sentences under `says`.
# Neither instrument's published form fixes the limits below, so sentences call them cvaudit's convention.
#   part    its name, where it is one of several parts of a question
#   checks  the reviewer checks that already speak of a no to it; any other no is listed by `other-shortfall`

data_source:
  ask: Is the origin of the data suitable, and can it be traced?
  part: Origin of the data
design:
  ask: Does the design suit risk prediction (a cohort, trial or registry, not an unnested case-control study)?
  part: Design
representative:
  ask: After inclusions and exclusions, are these the people that the model is meant for?
  rule: chosen_in_time
  says:
    hindsight: >-
      People are chosen by {$columns}, which may hold hindsight. A user of the model might not know at the
      moment of prediction whether a patient is one of them.
uniform_predictors: {ask: "Was each predictor defined and measured in the same way for everyone?"}
blind_predictors: {ask: "Were predictors measured without knowing the outcome?"}
available_predictors:
  ask: Can every predictor be known at the moment when the model would be used?
  checks: [outcome-leak]
  rule: available_predictors
  says:
    leak: The gate found that {$columns} may give the outcome away.
    hindsight: By the cohort file, {$columns} may hold what was learned after the moment of prediction.
    untimed: Nothing in the tables shows when the values of {$columns} became known.
    in_time: >-
      {$prediction} The cohort file gives no predictor a row that is dated later. The tables' own times are taken on
      trust.
uniform_preparation:
  ask: Were the predictors prepared in the same way for everyone?
  rule: uniform_preparation
  says:
    same: One schema and one set of transformations served every row. What was done before the extract is not known.
outcome_method:
  ask: Was the outcome established by an accepted method?
  part: Method
outcome_standard:
  ask: Is the outcome's definition a standard one, or was it fixed before the analysis?
  part: Definition
outcome_separate:
  ask: Is the outcome defined without any of the predictors?
  part: Not using the predictors
  rule: outcome_separate
  says:
    apart: >-
      The cohort file makes the outcome from other rows than any predictor's. It cannot show how those rows came to be
      recorded.
    same_rows: By the cohort file, {$columns} may be made from the very rows that give the outcome.
    same_kind: >-
      The cohort file makes the outcome from the same table as {$columns}, and their codes may overlap. That may or may
      not make a predictor part of its definition.
    out_of_time: Nothing shows that {$columns} came before the outcome, and so had no part in it.
    ready_made: The cohort file takes the outcome ready-made from a table, so it does not show how that was defined.
uniform_outcome: {ask: "Was the outcome defined and established in the same way for everyone?"}
blind_outcome:
  ask: Was the outcome established without knowing the predictors?
  part: Not knowing the predictors
time_interval:
  ask: Is the time between measuring the predictors and the outcome clinically suitable?
  rule: time_interval
  says:
    stated: >-
      Every predictor ends by the moment of prediction, and the outcome is counted {$window}. Confirm that this span
      suits the clinical question.
    hindsight: By the cohort file, {$columns} may be measured during the outcome's own window, or after it.
    untimed: Nothing in the tables shows when the values of {$columns} became known.
    undated_outcome: The outcome has no window in the cohort file, so nothing shows how long after the prediction it came.
    endless: The outcome's window has no end, so people were followed for it over unequal times.
    overlapping: The outcome's window opens before the moment of prediction.
complexities:
  ask: Were censoring, competing risks and any sampling of controls absent, or allowed for?
  part: Censoring and sampling
  checks: [censoring-ignored]
  rule: complexities
  limits:
    censored: 0.5  # largest share of a cohort that may be censored before the horizon without an assessor's word
  says:
    censoring: >-
      The analysis allows for censoring, with {cohort_follow_up.$cohort.censored|participant} censored before the horizon.
      The study declares no competing event and no sampling of controls.
    competing: >-
      The analysis allows for censoring, with {cohort_follow_up.$cohort.censored|participant} censored before the horizon,
      and for the competing event. The study declares no sampling of controls.
    heavy_loss: >-
      The analysis allows for censoring, but over {$censored} of participants (cvaudit's convention) were censored before
      the horizon. The results hold only if they were like those who stayed, which the data cannot show.
    uneven_loss: >-
      The analysis allows for censoring, but the gate found that follow-up ends early more often in some sites or groups.
      The measures take censoring to be alike for everyone, and the data cannot show how much that matters.
    selected: >-
      The analysis allows for censoring, but a condition of eligibility reads the outcome or the follow-up time. To choose
      rows by what happened after the prediction can bias every risk.
    given_model: >-
      The measures allow for censoring and for the competing event, but nothing shows that the given model was made to
      allow for that event. If it was not, its risks are too high.
    competing_ignored: >-
      The study's own course of events has more first events than there are outcomes, but the schema declares no competing
      event. Those people count as censored, so risks are too high if such an event rules the outcome out.
    incidence: >-
      The study's own course of events has people without the outcome who were censored while others went on to have it.
      The model counts them as free of it.
    time: >-
      The extract seems to hold follow-up time ({$columns}), which ends early for some people without the outcome. The
      model counts them as free of it.
    last_contact: >-
      The extract seems to give the date of last contact ({$columns}), so people may have been followed for unequal
      times. The model makes no allowance for that.
    mark: >-
      The extract marks some people without the outcome as censored or lost ({$columns}). The model counts them as free
      of it.

enough_events:
  ask: Did enough participants have the outcome?
  checks: [sample-too-small, few-validation-events]
  rule: enough_events
  limits:
    adequate: 20  # events for each parameter that are enough
    inadequate: 10  # fewer than this are not; in between, Riley's criteria decide
    flexible: 200  # events for each term, for a model without an equation
    validation: 100  # people with the outcome, and without it, in each validation set
  says:
    development: >-
      The data have {sample_size.events|event} for {model.parameters|parameter}; the number with the rarer outcome for
      each is {sample_size.events_per_parameter|1}. By cvaudit's convention {$adequate} is enough, under {$inadequate} is
      not, and Riley's criteria decide in between.
    flexible: >-
      {sample_size.events|event} for {model.parameters|input term}. A flexible learner spends more than one parameter on
      each, so cvaudit's convention asks for {$flexible} events a term.
    validation: >-
      {$label} has {validation_size.$set.available|participant}, {validation_size.$set.events} of them with the outcome.
      cvaudit's convention asks for {$validation} with the outcome and {$validation} without.
    censored: >-
      {$label}: with the censored set aside, fewer are known to be without the outcome{$by_horizon} than the
      {$validation} that cvaudit's convention asks for.

sample_size:
  ask: Is the sample shown to be large enough?
  checks: [sample-too-small, few-validation-events, validation-too-small]
  rule: sample_size
  says:
    development: Riley's criteria ask for {sample_size.required} participants; there are {sample_size.available}.
    flexible: Riley's criteria were made for regression, and do not show how many participants this model needs.
    validation: >-
      {$label} has {validation_size.$set.available} participants; Riley's criteria for validation ask for
      {validation_size.$set.required}.

coding:
  ask: Were continuous predictors kept continuous, and coded in validation as in development?
  rule: coding
  says:
    continuous: The analysis cut no continuous predictor into groups, and took categories as the extract gave them.
    banded: The levels of {$columns} look like bands of a continuous measurement.
    cut: The study's derived columns cut {$columns} into groups.
    unchanged: The same definitions, transformations and knots were applied unchanged.
    as_written: The model was applied as written. That the extract's columns mean what the original's did is not known.

all_analysed:
  ask: Was everyone who was enrolled analysed?
  part: Everyone analysed
  rule: all_analysed
  limits:
    lost: 0.05  # largest share of eligible rows that may be left out of the analysis
  says:
    all: No eligible row lacked the outcome or went unscored. Losses before the extract was made are not known.
    few: >-
      Some eligible rows were left out, for a missing value or because they could not be scored, but no more than the {$lost} that
      cvaudit's convention allows.
    many: More than {$lost} of eligible rows, cvaudit's convention, were left out, for a missing value or because they could not be scored.

missing_values:
  ask: Were missing values dealt with soundly?
  part: Missing values
  checks: [much-single-imputation]
  rule: missing_values
  limits:
    incomplete: 0.05  # largest share of rows whose gaps may be filled with single values, or make them ineligible
  says:
    none: No predictor value is missing.
    few_ineligible: Eligibility left out rows that lacked a predictor, but no more than the {$incomplete} that cvaudit's convention allows.
    many_ineligible: Eligibility left out more than {$incomplete} of rows, cvaudit's convention, because they lacked a predictor.
    dropped: Rows with a missing predictor were left out.
    imputed: Multiple imputation by chained equations, with {model.imputation.imputations|imputation}.
    imputed_here: Gaps in these rows were multiply imputed.
    predicted: Each gap was predicted from the other predictors, as in use, and the risk was averaged over its uncertainty.
    few: Gaps were filled with single values, in no more than the {$incomplete} of rows that cvaudit's convention allows.
    single: Gaps were filled with single values, which ignores their uncertainty, in over {$incomplete} of rows (cvaudit's convention).
    indicators: Gaps are flagged by missingness indicators, so the risks depend on local habits of recording.

no_screening:
  ask: Were predictors chosen without testing them against the outcome one at a time?
  part: Screening
  rule: no_screening
  says:
    none: All {model.parameters|candidate parameter} entered together. Screening before the study file was written is not known.
    changed: The predictors differ from those of the first plan in the trail, so results may have guided the choice.

performance_measures:
  ask: Were discrimination and calibration both properly assessed?
  checks: [few-validation-events]
  rule: performance_measures
  says:
    both: AUC, calibration slope, {$calibration_measure}, a calibration plot and net benefit are reported.
    lacking: "{$label} is too small, or too one-sided, for both discrimination and calibration to be estimated."

optimism:
  ask: Was performance corrected for overfitting and optimism?
  checks: [no-internal-validation, failed-replicates]
  rule: optimism
  limits:
    replicates: 100  # fewest that must be usable
    failed: 0.05  # largest share that may fail
  says:
    corrected: >-
      {bootstrap.used|bootstrap replicate} of the whole pipeline took the AUC from {performance.apparent.auc.estimate}
      to {performance.corrected.auc.estimate}.
    weak: >-
      The bootstrap could use {bootstrap.used|replicate} out of {bootstrap.tried}. cvaudit's convention asks for
      {$replicates}, with at most {$failed} failing.
    by_site: Each site was scored by a model fitted without it, but there was no bootstrap.
    split: The only internal validation was one split of the data, which corrects nothing for optimism.
    none: There was no internal validation.

model_matches:
  ask: Is the published model the one that was fitted?
  rule: model_matches
  says:
    same: The equation, nomogram and calculator are all made from the fitted model's file.

recalibrated:
  ask: If classes were rebalanced, were the risks recalibrated afterwards?
  checks: [class-weights-miscalibrate]
  rule: recalibrated
  says:
    unweighted: The model was fitted without any correction for class imbalance.
    weighted: The classes were weighted, and the published risks were not recalibrated.

overfitting:
  ask: Were enough steps taken against overfitting?
  part: Size and shrinkage
  checks: [sample-too-small]
  rule: overfitting
  says:
    large: The sample meets Riley's criteria.
    penalised: The coefficients are penalised, but the sample falls short of Riley's criteria, and a penalty does not make up for that.
    slight: The sample falls short of Riley's criteria, and the penalty is not seen to shrink the coefficients enough to matter.
    neither: The sample falls short of Riley's criteria, and the coefficients are not penalised.

beyond_apparent:
  ask: Was the model evaluated on more than the data that it was fitted on?
  checks: [no-internal-validation]
  rule: beyond_apparent
  says:
    validated: The model was validated by resampling or on separate data.
    given: The model was not fitted here. That it was developed on other people is not known.
    apparent: Only apparent performance was estimated.

unweighted_evaluation:
  ask: If classes were rebalanced, was performance measured on the data as they are?
  rule: unweighted_evaluation
  says:
    unweighted: The model was fitted without any correction for class imbalance.
    weighted: Class weights served the fit alone; every measure counts each row once.

no_leakage:
  ask: If the data were split for internal validation, did the test data stay out of development?
  checks: [repeated-looks]
  rule: no_leakage
  says:
    unsplit: Internal validation used resampling, not a split.
    by_site: Each site was scored by a model that was learned, preparation included, without it.
    by_person: "{$label} had no part in fitting, filling or tuning, and shares no patient with development."
    by_row: >-
      {$label} had no part in fitting, filling or tuning, and shares no row with development. The schema names no
      patient column, so each row is taken for another person.
    unidentified: >-
      {$label} had no part in fitting, filling or tuning, but no identifier shows that its people are not in
      development too.
    looked_at: "{$label} has been scored under {provenance.history.plans.$set} plans, so its results may have guided the model."

whole_pipeline:
  ask: Did each resample repeat every step of development?
  rule: whole_pipeline
  says:
    whole: Each of {bootstrap.used|replicate} repeated every step that learns from the data.
    none: There was no resampling.
    held_out: These rows were scored once, by the final model, with no resampling.
