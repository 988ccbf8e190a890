name: TRIPOD+AI for Abstracts
reference: tripod-ai
licence: The article is published under CC BY 4.0.
flags: {development: D, evaluation: E, both: D;E}
items:
  - id: "1"
    part: Title
    topic: Title
    applies: both
    text: The title gives the study type, the population and the outcome.
    facts: [title, population]
  - id: "2"
    part: Background
    topic: Background
    applies: both
    text: The care context in brief, and the reason for the study.
    facts: [abstract_background]
  - id: "3"
    part: Objectives
    topic: Objectives
    applies: both
    text: The aim, and whether a model is developed, evaluated or both.
    facts: [abstract_objective]
  - id: "4"
    part: Methods
    topic: Data sources
    applies: both
    text: Where the data came from.
    facts: [abstract_data]
  - id: "5"
    part: Methods
    topic: Eligibility and setting
    applies: both
    text: Who was eligible, and in which setting.
    facts: [abstract_data]
  - id: "6"
    part: Methods
    topic: Outcome
    applies: both
    text: What is predicted and, for prognosis, over what time.
    facts: [abstract_outcome, outcome_horizon]
    section: abstract
  - id: "7"
    part: Methods
    topic: Model building
    applies: development
    text: The kind of model, how it was built, and its internal validation.
    facts: [abstract_model]
  - id: "8"
    part: Methods
    topic: Performance measures
    applies: both
    text: Which measures of performance were used.
    facts: [abstract_measures]
  - id: "9"
    part: Results
    topic: Numbers
    applies: both
    text: How many participants and events there were.
    facts: [abstract_numbers]
  - id: "10"
    part: Results
    topic: Predictors
    applies: development
    text: The final model's predictors in outline.
    facts: [abstract_predictors]
  - id: "11"
    part: Results
    topic: Performance
    applies: both
    text: Performance with confidence intervals.
    facts: [abstract_performance]
  - id: "12"
    part: Discussion
    topic: Interpretation
    applies: both
    text: What the main results mean.
    facts: [abstract_conclusion]
  - id: "13"
    part: Registration
    topic: Registration
    applies: both
    text: The registry and the registration number.
    facts: [registration]
    section: abstract
