# What a statistical reviewer would point out. The rules are in cvaudit/appraisal/review/rules/, under the same codes.
#   titles       another title, for a sentence of which the usual one would not be true
#   topic        its row in the table of concerns, which summary.yaml lists
#   limits       the rule's cut-offs, which are cvaudit's own conventions; a sentence prints one as {$name}
#   seen         the sentence for what was found, or several for the rule to pick from. One that quotes an estimate
#                says which it is, by the set's {$label}, by {$basis} or by the word "apparent"
#   why, action  why it matters, and what to do
#   limitation   the same finding, drafted for the discussion

censoring-ignored:
  title: The outcome is analysed as binary, though it seems to be censored
  topic: analysis
  seen:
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
    cohort: "{$label} shows signs of censoring."
  why: >-
    Someone who left early may have had the outcome unseen. Risks are then too low and belong to no stated time, and
    cohorts that were followed for different times look miscalibrated when they are not.
  action: Declare 'follow_up' in the schema and a 'horizon' in the study, and run it again.
  limitation: Censoring was not allowed for, so the risks may be too low, and do not refer to a stated time.

sample-too-small:
  title: The sample is too small for this model
  topic: analysis
  limits:
    each: 10  # fewest events for each parameter, where Riley's criteria cannot be applied
  seen:
    short: >-
      There are {sample_size.available|participant}, {sample_size.events} of them with the outcome, for
      {model.parameters|candidate parameter}. Riley's criteria ask for {sample_size.required} participants.
    unknown: >-
      There are {sample_size.events|event} for {model.parameters|candidate parameter}, under the {$each} for each that
      cvaudit's convention asks for. Riley's criteria could not be applied: {sample_size.reason}.
  why: With too few events, coefficients and individual risks change from one sample to the next, penalty or not.
  action: Collect more data, or cut the parameters using outside knowledge and not these results.
  limitation: The sample is too small for the number of parameters, so the model may be overfitted and individual risks are uncertain.

no-better-than-null:
  title: The model is not shown to beat one risk for everyone
  topic: analysis
  seen: >-
    {$label}: the Brier score is {performance.$set.brier.estimate} against {performance.$set.null_brier} for giving
    everyone the {$overall_risk}, a scaled Brier score of {performance.$set.ipa}.
  why: The interval does not lie above zero, so the risks may be no more accurate than one figure for everyone.
  action: Report the scaled score beside the Brier score, and do not call a low Brier score good.
  limitation: The data do not show that the predicted risks are more accurate than one risk for everyone.

unexpected-direction:
  title: A predictor runs against expectation
  topic: predictors
  limits:
    certainty: 0.9  # of the sign: the share of replicates that agree, or the same from its standard error
    importance: 0.01  # where there is neither, the least fall in AUC when the predictor is shuffled
  seen:
    plain: Higher values of {$predictor} go with {$direction} predicted risk, but the study expected {$expected}.
    held: At the same {$held}, higher values of {$predictor} go with {$direction} predicted risk, but the study expected {$expected}.
  why: Correlated predictors, a coding error or chance can reverse a sign, and clinicians will distrust the model.
  action: Check the coding and units, and look at the sign's stability across replicates before explaining it.
  limitation: At least one predictor acts against clinical expectation, which may reflect chance or correlated predictors.

hazards-not-proportional:
  title: A hazard ratio changes over follow-up
  topic: analysis
  limits:
    false_alarms: 0.01  # shared among all the tests
    departure: 0.05  # least root mean square of the trend, in the log hazard ratio for one standard deviation
  seen:
    named: For {$event}, the effect of {$predictors} changes over follow-up by more than chance.
    overall: For {$event}, the predictors' effects change over follow-up by more than chance, though no single one stands out.
  why: The coefficient is then an average that depends on how long patients were followed, so risks can be off at the horizon.
  action: Judge the model by its calibration at the horizon, do not use it for another horizon, and report the hazard ratio as an average.
  limitation: Hazards were not proportional, so the hazard ratios are averages over follow-up and the model applies to its own horizon alone.

relies-on-missingness:
  title: The model leans on which values are missing
  topic: missing_data
  limits:
    rank: 5  # an indicator among this many of the largest effects is a leading one
  seen: The indicator "{$term}" ranks number {$place} of {$effects} effects by standardised size.
  why: Whether a test is ordered reflects local habit, which differs between hospitals and changes once a model is in use.
  action: Compare with multiple imputation without indicators, and validate where ordering habits differ.
  limitation: Predictions depend on which tests were ordered, which limits generalisability to places with other habits.

much-single-imputation:
  title: Many rows rest on single fill values
  topic: missing_data
  limits:
    incomplete: 0.2  # largest share of rows that may lack a predictor
  seen: A predictor is missing in {cohort.incomplete|row} out of {cohort.n}, and no analysis used multiple imputation.
  why: One value for every gap weakens associations and hides the uncertainty that missing data bring.
  action: "Add a sensitivity analysis with 'missing: {method: mice}'."
  limitation: Gaps were filled with single values, which can bias the model and understates its uncertainty.

absent-in-validation:
  title: A predictor is largely absent from a validation cohort
  topic: missing_data
  limits:
    rise: 0.5  # rise in the share missing, from development to the cohort, at which it fires
  seen: "{$label} lacks {$columns} in at least {$rise} more of its rows than the development cohort does."
  why: Most of its risks then rest on a stand-in value, so the cohort does not test the model as it was developed.
  action: Report that cohort as a test of the model without the predictor, or develop a model that omits it.
  limitation: A predictor was largely unrecorded in a validation cohort, which may bias its results in either direction.

subgroup-one-class:
  title: A subgroup holds only one outcome
  topic: analysis
  limits:
    rows: 5  # a smaller group is never named
  seen:
    one: "{$label}: everyone in group {$levels} has the same outcome."
    several: "{$label}: everyone in each of the groups {$levels} has the same outcome."
  why: Discrimination and calibration do not exist in such a group. It may be defined by the outcome itself.
  action: Define subgroups by what is known when the prediction is made, or merge small ones.
  limitation: Performance could not be estimated in subgroups that hold only one outcome.

subgroups-differ:
  title: Calibration differs between subgroups
  topic: governance
  limits:
    spread: 0.15  # standard deviation of the subgroups' shifts in log odds; for two, odds about a quarter apart
  seen:
    named: >-
      {$label}: the {$observed_to_expected} is
      {performance.$set.subgroups.$key.$above.oe} in group {$above}, against
      {performance.$set.subgroups.$key.$below.oe} in group {$below}.
    unnamed: "{$label}: calibration differs between the groups by more than chance."
  why: No one correction fits them all, so at any threshold one group is treated too seldom, or another too often.
  action: Do not use the model in such a group until it has been updated and tested there.
  limitation: Calibration differed between subgroups, so the risks may be unfair to some of them.

fairness-not-assessed:
  title: Fairness was not assessed
  topic: governance
  seen: The predictors offered to the model include {$columns}, but performance is not reported by {$columns}.
  why: A model can be accurate overall and still misjudge the risk of one group.
  action: List these columns under 'subgroups'.
  limitation: Performance was not compared across all the sociodemographic groups among the predictors, so unequal accuracy may go unseen.

class-weights-miscalibrate:
  title: An analysis with class weights has distorted risks
  topic: analysis
  seen:
    primary: The model weights the classes, and its {$basis} {$observed_to_expected} is {performance.$set.oe}.
    sensitivity: >-
      The sensitivity analysis "{$name}" weights the classes, and its {$basis} {$observed_to_expected} is
      {sensitivity.$name.performance.$set.oe}.
  why: Weights fit the model to a population in which half have the outcome, so its outputs are not real risks.
  action: Publish the unweighted model, and choose a threshold to suit the decision.
  limitation: Outputs of a class-weighted fit are biased as risks, and should not be read as probabilities.

outcome-leak:
  title: A predictor may give the outcome away
  topic: predictors
  limits:
    auc: 0.99  # an apparent AUC this high is suspect, even if no single column is
  seen:
    column: The gate found that {$columns} may give the outcome away.
    hindsight: By the cohort file, {$columns} may hold what was learned after the moment of prediction.
    model: The apparent AUC is {performance.apparent.auc.estimate}, which clinical predictors seldom reach.
  why: A value recorded after the outcome, or because of it, makes a model look far better than it can be in use.
  action: Confirm that every predictor is known before the outcome, and remove any that is not.
  limitation: A predictor may carry information from after the outcome, which would bias performance upwards.

few-validation-events:
  title: A validation cohort has too few with, or without, the outcome
  topic: analysis
  limits:
    events: 100  # fewest people with the outcome, and fewest without
  seen:
    few: "{$label} has {validation_size.$set.available|participant}, {validation_size.$set.events} of them with the outcome."
    censored: "{$label}: with the censored set aside, fewer than {$events} are known to be without the outcome{$by_horizon}."
  why: cvaudit's convention asks for 100 with the outcome and 100 without; with fewer, calibration above all is imprecise.
  action: Read its intervals and not its point estimates, and validate on a larger cohort.
  limitation: A validation cohort has few participants with, or without, the outcome, so its estimates are uncertain.

validation-too-small:
  title: A validation cohort is too small for precise estimates
  topic: analysis
  seen: >-
    {$label} has {validation_size.$set.available|participant}; Riley's criteria for validation ask for
    {validation_size.$set.required}.
  why: Its intervals are too wide to show that the model is calibrated, and PROBAST+AI counts that against it.
  action: Read its intervals and not its point estimates, and validate on a larger cohort.
  limitation: A validation cohort is smaller than precise estimates of calibration and discrimination need.

other-outcome:
  title: The model may have been made for another outcome
  topic: outcome
  seen: The model's file says that it predicts “{$made_for}”, and it is judged here against “{$judged_by}”.
  why: A model says nothing of an outcome that it was not made for, however it scores.
  action: Check that the two are the same outcome. If they are, give the column the model's label in the schema.
  limitation: The outcome here may not be the one that the model was made to predict.

other-scale:
  title: A predictor seems to be on another scale in validation
  topic: predictors
  seen: "{$label}: three quarters or more of the values of {$columns} lie beyond the range that is usual for the model."
  why: Another unit gives wrong risks that look like miscalibration. If the unit is right, the model is extrapolating.
  action: Compare the units and the methods of measurement before reading the results or updating the model.
  limitation: In validation, a predictor lay largely outside the range for which the model was made.

fitted-to-cohort:
  title: The model seems to have been fitted to its validation data
  topic: analysis
  limits:
    closeness: 0.0001  # of the ratio to 1, in widths of its interval; chance gives this once in 3,000 cohorts or less
  seen: "{$label}: the model expects just as many events as there were, more exactly than chance would allow."
  why: A model that was fitted or recalibrated on these patients is flattered by them, and no correction was made.
  action: Find out what data the model was made from, and validate it on other patients.
  limitation: The model may have been fitted to the patients on whom it was evaluated, which would bias its performance upwards.

miscalibrated:
  title: Risks are miscalibrated in validation
  topic: applicability
  limits:
    tolerance: 0.1  # a slope or ratio this close to 1 is let pass, even if its interval leaves out 1
  seen: >-
    {$label}: the calibration slope is {performance.$set.calibration_slope} and the {$observed_to_expected}
    is {performance.$set.oe}.
  why: Both should be 1. Decisions at a risk threshold go wrong when risks are too high, too low or too extreme.
  action: Recalibrate for that setting, and validate the updated model on new patients.
  limitation: Calibration did not hold in validation, so the risks may not generalise without updating.

sites-differ:
  title: Calibration differs between sites
  topic: applicability
  limits:
    spread: 0.1  # standard deviation of the sites' shifts in log odds; 95% of sites' odds then lie within a factor of 1.5
    heterogeneity: 0.5  # I² of those shifts, for stored results that lack the test
  seen:
    named: >-
      Sites differ by more than chance and case mix explain. The {$observed_to_expected} is
      {clusters.sites.$above.oe} at {$above}, which lies furthest above their common calibration, and
      {clusters.sites.$below.oe} at {$below}, which lies furthest below.
    unnamed: Calibration in the large differs between sites by more than chance.
  why: A model that is right on average can still be well off at any one hospital.
  action: Check calibration locally, and recalibrate the intercept, before using it at a site.
  limitation: Calibration varied between sites, so the risks may not generalise to a given hospital.

fill-miscalibrates:
  title: Filling gaps in use shifts the risks
  topic: missing_data
  limits:
    tolerance: 0.05  # how far from 1 the {$observed_to_expected} may lie
  seen: >-
    The model was fitted with multiple imputation but is scored as it would be used, with gaps filled without the outcome.
    In its own cohort, the apparent {$observed_to_expected} is {performance.apparent.oe}.
  why: Filling a gap in use does not reproduce what was imputed, so incomplete patients' risks are shifted.
  action: Transform skewed predictors, add indicators if being missing is itself informative, or recalibrate the intercept.
  limitation: Risks for patients with missing values are biased, because imputation in development differs from that in use.

no-net-benefit:
  title: No net benefit at some thresholds
  topic: applicability
  seen: "{$label}: at a threshold of {$thresholds}, the model does no better than treating everyone or no one."
  why: At such a threshold, acting on the model gains nothing over the simpler policy.
  action: Do not propose the model for decisions at those thresholds.
  limitation: At some of the stated thresholds the model offers no net benefit over the default strategies.

failed-replicates:
  title: Many bootstrap replicates failed
  topic: analysis
  limits:
    failed: 0.05  # largest share of replicates that may fail
  seen: The model could not be fitted in {bootstrap.failed|replicate} out of {bootstrap.tried}.
  why: The hardest resamples are the ones left out, so the correction for optimism is probably too small.
  action: Use a penalised model, or merge rare levels.
  limitation: Many bootstrap replicates failed, so the corrected estimates may still be optimistic.

no-internal-validation:
  title: Optimism was not estimated
  topic: analysis
  seen: No bootstrap replicate was used.
  why: A model always looks better on the data that it was fitted on.
  action: Run with bootstrap replicates before reporting any development result.
  limitation: Performance in the development data is apparent only, and so biased upwards.

no-external-validation:
  title: No external validation
  titles:
    too_few: The external validation is too slight to count
  topic: applicability
  seen:
    too_few: "{$cohorts}: too few participants had the outcome, or lacked it, to show how the model performs elsewhere."
    none: There is no estimate of performance in patients from another time or place.
    temporal: The model was tested on patients from the same source and another period, but not in another place.
    split: The model was tested on rows held out of the same extract, but not at another time or place.
    sites: The model was tested by leaving out sites of this study, but not on data from another source.
  why: Case mix, measurement and practice differ between places, and performance usually falls.
  action: Validate the model on another institution's patients.
  limitation: The model has not been validated on data from another source, so its generalisability is unknown.

repeated-looks:
  title: A validation cohort has been looked at before
  topic: analysis
  seen: '{$label} has been evaluated in {provenance.history.looks.$set|run}, under {provenance.history.plans.$set} different plans.'
  why: Changing a model after seeing its validation turns the validation data into development data.
  action: Report each change and its reason, and treat the validation as less than independent.
  limitation: Several analysis plans were tried on the same validation data, which may bias validation results upwards.

waived-finding:
  title: A blocking finding was waived
  topic: governance
  seen: '{$by} waived the finding "{$finding}".'
  why: The analysis ran on data that failed the agreed checks.
  action: Have the source corrected, and run again on the new extract.
  limitation: A blocking data-quality finding was waived and not corrected, which may bias the results.

# Its rule is cvaudit/appraisal/review/shortfalls.py, which runs after the others.
other-shortfall:
  title: The study falls short of what PROBAST asks
  titles:
    probast_ai: The study falls short of what PROBAST+AI asks
  topic: analysis
  seen:
    probast: "{$cohort}: {$evidence}"
    probast_ai: "{$cohort}, in PROBAST+AI alone: {$evidence}"
  why: One such answer makes its domain high in PROBAST or PROBAST+AI, unless the assessor judges otherwise.
  action: Mend it in the analysis, or have the assessor say why it does not bias the results.
  limitation: The analysis falls short of some of PROBAST's questions, which may bias the results.
  limitations:
    probast_ai: The analysis falls short of some of the questions of PROBAST+AI, which is rated apart from PROBAST.
