# Everything that a reporting checklist can ask for. One fact serves every instrument.
#   section   where the report holds it
#   shown     the condition under which the run itself supplies it
#   ask       the question for the authors, when the run does not
#   remedy    how to supply it in another run, when the authors cannot
#   when      the condition under which it is due at all
#   if_built  another label and question, for a study whose every extract was built from tables
#   optional  the authors may answer "Not applicable: <why>"
# Conditions are named in cvaudit/appraisal/conditions.py.

not_due:
  develops: the model was not developed in this study
  evaluates: no model was evaluated on separate data
  has_clusters: variation between sites was not examined
  fits_across_sites: no model was fitted across sites
  has_updates: the model was not updated
  has_thresholds: no risk thresholds were set
  has_subgroups: no subgroups were named
  weights_classes: no method for class imbalance was used
  is_tuned: nothing was tuned
  compares_models: only one model was fitted
  has_sensitivity_analyses: there was no sensitivity analysis
  has_comparators: there was no comparator
  is_built: no cohort was built from tables
  has_horizon: the outcome is not a time to an event
  has_size_criteria: no criteria give a size for validation where events compete
  has_cohorts: the data come from one source
  crude_associations: no unadjusted associations were estimated
  has_own_classifier: no classifier was passed in from Python
  lacks_rule_for_gaps: no model from elsewhere met a gap that it has no rule for

facts:
  title: {section: title, label: Study type and outcome in the title, shown: always}
  population:
    section: title
    label: Population in the title
    ask: Whom is the model for? Give a few words that finish the subtitle, such as "adults admitted with pneumonia".

  abstract_background:
    section: abstract
    label: Background for the abstract
    ask: In two sentences, what is the clinical setting, and why is this model needed?
  abstract_data:
    section: abstract
    label: Data, setting and eligibility for the abstract
    ask: In two sentences, what was the study design, where did the data come from, and who was eligible?
  abstract_objective: {section: abstract, label: Objective in the abstract, shown: always}
  abstract_outcome: {section: abstract, label: Outcome in the abstract, shown: always}
  abstract_model: {section: abstract, label: Modelling in the abstract, shown: always, when: develops}
  abstract_measures: {section: abstract, label: Measures in the abstract, shown: always}
  abstract_numbers: {section: abstract, label: Participants and events in the abstract, shown: always}
  abstract_predictors: {section: abstract, label: Predictors in the abstract, shown: always, when: develops}
  abstract_performance: {section: abstract, label: Performance in the abstract, shown: has_intervals}
  abstract_conclusion: {section: abstract, label: Conclusion in the abstract, shown: always}

  context:
    section: background
    label: Clinical context
    ask: What is the clinical problem, and does the model diagnose something present or predict something to come?
  rationale:
    section: background
    label: Rationale and existing models
    ask: Why is this study needed? Cite the models that exist already, or say that you found none.
  intended_use:
    section: background
    label: Target population and purpose
    ask: For which patients is the model meant, for which decision, and at what point in their care?
  intended_users:
    section: background
    label: Intended users
    ask: Who would use the model (clinicians, patients, the public)?
  inequalities:
    section: background
    label: Known inequalities
    ask: Which health inequalities between sociodemographic groups are already known in this field?

  study_type: {section: objectives, label: Type of study, shown: always}
  objectives: {section: objectives, label: Aims, ask: "What did the study set out to learn?"}

  data_source:
    section: data
    label: Source and design
    ask: What kind of data are these (trial, cohort, registry, routine care), and where from? Answer for each cohort.
  data_rationale:
    section: data
    label: Why these data
    ask: Why were these data chosen, and how well do they represent the people that the model is for?
  dates:
    section: data
    label: Dates of accrual
    ask: On which dates did accrual start and end?
  recorded_periods: {section: data, label: Months that the data span, shown: always, when: has_periods}
  follow_up:
    section: data
    label: Follow-up
    shown: has_horizon
    ask: When did follow-up end, and how long were participants followed (median and range)?
    optional: true
  follow_up_end:
    section: data
    label: End of follow-up
    ask: On which date did follow-up end, and for what reasons were participants censored before then?
    when: has_horizon

  setting:
    section: participants
    label: Setting and centres
    ask: What was the level of care, how many centres took part, and where are they?
  eligibility:
    section: participants
    label: Eligibility criteria
    ask: Who was included in the extract, and who was left out before it was made?
    if_built:
      label: Who is in the source tables
      ask: The cohort file's criteria are stated. Whose records do its tables hold, and who was left out before they were exported?
  built_eligibility: {section: participants, label: Index and eligibility in the cohort file, shown: always, when: is_built}
  applied_eligibility: {section: participants, label: Conditions applied to the extract, shown: always, when: has_eligibility}
  treatments:
    section: participants
    label: Treatments
    ask: Which treatments did participants receive, and how does the analysis allow for them?
    optional: true

  cleaning: {section: preparation, label: Cleaning steps, shown: always}
  quality_checks: {section: preparation, label: Quality checks, shown: always}
  earlier_preparation:
    section: preparation
    label: Preparation before the extract
    ask: What was done to the data before this extract was made, and was it the same for every sociodemographic group?

  outcome_definition:
    section: outcome
    label: Outcome definition
    ask: How exactly is the outcome defined, and why was it chosen?
  built_outcome: {section: outcome, label: Outcome as the cohort file defines it, shown: always, when: is_built}
  outcome_horizon:
    section: outcome
    label: Time horizon
    shown: states_outcome_time
    ask: Over what time is the outcome predicted? One short sentence; it also appears in the abstract.
    optional: true
  outcome_assessment:
    section: outcome
    label: Outcome assessment
    ask: How and when was the outcome established, and was that the same in every sociodemographic group?
  outcome_assessors:
    section: outcome
    label: Outcome assessors
    ask: If the outcome takes judgement, what were the assessors' qualifications and demographic make-up?
    optional: true
  outcome_blinding:
    section: outcome
    label: Blinding of the outcome
    ask: What was done to keep predictor values from those who assessed the outcome? Say so if nothing was.

  predictor_choice:
    section: predictors
    label: Choice of predictors
    ask: How was the list of candidate predictors drawn up, and was any screened out beforehand?
    when: develops
  predictor_coding: {section: model, label: Predictors with their coding, shown: has_predictors, when: has_predictors}
  built_predictors: {section: predictors, label: Columns as the cohort file defines them, shown: always, when: is_built}
  predictor_timing:
    section: predictors
    label: Timing of predictors
    shown: has_timed_predictors
    when: is_built
    ask: >-
      The tables do not show that every predictor was known at the moment of prediction. When was each of the others
      recorded, and how do you know?
  predictor_measurement:
    section: predictors
    label: Measurement of predictors
    ask: How is each predictor defined, and how and when was it measured?
  predictor_blinding:
    section: predictors
    label: Blinding of predictors
    ask: What was done to keep the outcome and other predictors from those who measured each one? Say so if nothing was.
  predictor_assessors:
    section: predictors
    label: Predictor assessors
    ask: If a predictor takes judgement, what were the assessors' qualifications and demographic make-up?
    optional: true

  size_calculation:
    section: sample-size
    label: Sample size calculation and adequacy
    shown: has_sample_size
    when: has_size_criteria
    remedy: State an anticipated C statistic under 'sample_size' in the study, and run it again.
  size_origin:
    section: sample-size
    label: How the size came about
    ask: What fixed the number of participants in each cohort, and why do you hold it to be enough?

  missing_handling: {section: missing-data, label: Handling of missing values, shown: always}
  given_missing_handling:
    section: missing-data
    label: The given model's own rule for missing values
    ask: The model was made elsewhere. How is it meant to treat a missing predictor, and does this study do the same?
    when: lacks_rule_for_gaps
  omission_reasons: {section: flow, label: Reasons for leaving rows out, shown: always}

  data_use: {section: validation, label: Use and partition of the data, shown: always}
  functional_form: {section: modelling, label: Form and scaling of predictors, shown: always, when: develops}
  model_building: {section: modelling, label: Model type and building steps, shown: always, when: develops}
  classifier_steps:
    section: modelling
    label: Steps inside the classifier
    ask: The classifier was passed in from Python. How does it scale, select and tune, if it does?
    when: has_own_classifier
  tuning: {section: modelling, label: Tuning, shown: always, when: is_tuned}
  model_rationale:
    section: modelling
    label: Why this kind of model
    ask: Why did you choose this kind of model?
    when: develops
  internal_validation:
    section: validation
    label: Internal validation
    shown: has_internal_validation
    remedy: Run the study with bootstrap replicates.
    when: develops
  cluster_methods: {section: validation, label: Whether and how sites were compared, shown: always}
  cluster_parameters:
    section: validation
    label: Variation of the model between sites
    ask: One model was fitted across sites. Why were its parameters not allowed to vary between them?
    when: fits_across_sites
  measures: {section: validation, label: "Measures and plots, with reasons", shown: always}
  comparison_methods: {section: validation, label: Comparison of models, shown: always, when: compares_models}
  updating_methods: {section: validation, label: Updating method and scope, shown: always, when: has_updates}
  prediction_calculation:
    section: modelling
    label: How predictions were calculated
    shown: calculates_predictions
    ask: The risks came ready-made in the extract. By which formula or software were they calculated?
    when: evaluates

  imbalance_methods: {section: fairness, label: Method for class imbalance, shown: always, when: weights_classes}
  imbalance_rationale:
    section: fairness
    label: Why classes were weighted
    ask: Why were the outcome classes weighted?
    when: weights_classes
  classifier_imbalance:
    section: fairness
    label: Class imbalance inside the classifier
    ask: Does the classifier weight or resample the outcome classes? If so, how and why, and was it recalibrated?
    when: has_own_classifier
    optional: true
  fairness_methods: {section: fairness, label: What was done about fairness, shown: always}
  fairness_rationale:
    section: fairness
    label: Reasons for the approach to fairness
    ask: Why were these groups chosen, or none, and was anything else done to make the model fair?

  output_type: {section: output, label: What the model returns, shown: always}
  threshold_rationale:
    section: output
    label: Choice of thresholds
    ask: How were the risk thresholds chosen, and what action does each stand for?
    when: has_thresholds

  ethics_committee:
    section: ethics
    label: Ethics committee
    ask: Which committee or review board approved the study?
  consent:
    section: ethics
    label: Consent
    ask: Did participants give informed consent, or did the committee waive it?

  flow: {section: flow, label: "Flow of participants, with and without the outcome", shown: always}
  characteristics: {section: characteristics, label: "Characteristics, events and missing values", shown: always}
  characteristics_by_source: {section: characteristics, label: Characteristics by cohort, shown: always, when: has_cohorts}
  group_differences:
    section: characteristics
    label: Differences between demographic groups
    shown: compares_groups
    ask: The extract has no sociodemographic column. What is known of differences between demographic groups?
  cohort_comparison:
    section: cohorts
    label: Comparison with the development data
    shown: compares_cohorts
    ask: How do demographics, predictors and the outcome here compare with the data that the model was developed on?
    when: evaluates
  cohort_differences:
    section: cohorts
    label: Differences in setting and definitions
    ask: How do the validation and development data differ in setting, eligibility, outcome and predictors?
    when: evaluates

  analysis_sizes:
    section: performance
    label: Participants and events in each analysis
    shown: has_estimates
    remedy: No measure could be estimated. Run the study on more participants.
  sensitivity_sizes:
    section: sensitivity
    label: Size of each sensitivity analysis
    shown: has_estimates
    remedy: No measure could be estimated. Run the study on more participants.
    when: has_sensitivity_analyses
  comparison_sizes: {section: comparisons, label: Size of each comparison, shown: always, when: has_comparators}
  performance:
    section: performance
    label: Performance with intervals
    shown: has_intervals
    remedy: Run the study with more replicates, or on more participants.
  subgroup_performance:
    section: subgroups
    label: Performance in key subgroups
    shown: covers_sociodemographic
    remedy: List each sociodemographic predictor under 'subgroups' in the study, merge groups that are too small for any estimate, and run it again.
    when: has_key_subgroups
  cluster_results:
    section: clusters
    label: Variation in performance between sites
    shown: has_site_estimates
    remedy: No site has enough participants for an estimate. Merge small sites, and run the study again.
    when: has_clusters
  updating_results: {section: updating, label: Performance after updating, shown: always, when: has_updates}
  updated_model:
    section: updating
    label: The updated model
    shown: has_equation
    ask: The report has no equation for the model that was recalibrated. Where can others get the updated model?
    when: has_updates
  crude_associations: {section: characteristics, label: Unadjusted associations, when: crude_associations}

  full_model:
    section: model
    label: The full model
    shown: has_equation
    ask: This kind of model has no equation to print. Where can others get the fitted model and the code that runs it?
    when: develops
  model_usage:
    section: model
    label: How to apply the model
    shown: has_equation
    ask: How does someone obtain a prediction for a new patient?
    when: develops
  model_access:
    section: model
    label: Terms of reuse
    ask: May others use the model freely, or under which restrictions?
    when: develops

  interpretation:
    section: interpretation
    label: Interpretation
    ask: What do the results mean, set against your aims and against earlier studies and validations?
  evidence_conclusion: {section: interpretation, label: How far the evidence goes, shown: always}
  fairness_interpretation:
    section: interpretation
    label: Fairness of the results
    ask: What do the results imply for fairness between groups?
  found_limitations: {section: limitations, label: Limitations found in the analysis, shown: always}
  limitations:
    section: limitations
    label: Limitations known to the authors
    ask: Which other limitations are there, and how do they bear on bias, uncertainty and generalisability?

  input_handling:
    section: use
    label: Poor or missing inputs in use
    ask: In use, how should a wrong or missing input be detected, and what should then happen?
    when: develops
  user_requirements:
    section: use
    label: What users must do and know
    ask: Must users enter or check the inputs themselves, and what expertise do they need?
    when: develops
  next_steps:
    section: use
    label: Next steps
    ask: What research should follow, above all to learn where the model applies?

  funding: {section: declarations, label: Funding, ask: "Who funded the study, and what part did they play in it?"}
  conflicts:
    section: declarations
    label: Competing interests
    ask: What are each author's competing interests and financial disclosures?
  protocol: {section: declarations, label: Protocol, ask: "Where can the protocol be read? Say so if none was written."}
  registration:
    section: declarations
    label: Registration
    ask: In which registry, and under which number, is the study registered? Say so if it is not.
  data_sharing: {section: declarations, label: Data sharing, ask: "Can others get the data, and how? If not, why not?"}
  code_sharing:
    section: declarations
    label: Code sharing
    ask: Where can others get the analysis code (the study and schema files, and whatever made the extract)?
  involvement:
    section: declarations
    label: Patient and public involvement
    ask: How were patients or the public involved in the study? Say so if they were not.
