title: Hospitalisation after a positive COVID-19 test (synthetic cohort)
synthetic: true
data: synthetic.csv.gz
schema: schema.yaml
seed: 1

predictors:
  age: {spline: 3}
  sex:
  race:
  smoking:
  exposed:
  family_case:
  travel:
  cough:
  fever:
  fatigue:
  sputum:
  flu_like:
  dyspnoea:
  diarrhoea:
  appetite_loss:
  vomiting:
  copd:
  asthma:
  diabetes:
  hypertension:
  cad:
  heart_failure:
  cancer:
  transplant:
  immune_disease:
  immune_treatment:
  flu_vaccine:
  pneumovax:
  nsaid:
  steroid:
  ace_inhibitor:
  arb:
  paroxetine:
  bmi: {spline: 3}
  platelets: {spline: 3}
  ast: {spline: 3}
  bun: {spline: 3}
  chloride: {spline: 3}
  creatinine: {spline: 3}
  haematocrit: {spline: 3}
  potassium: {spline: 3}
  income: {spline: 3}
  density: {spline: 3}
  household: {spline: 3}
missing: {method: median}
model: {kind: lasso, folds: 10, score: auc}

validation:
  bootstrap: 1000
  cohorts:
    later: {kind: temporal, where: test_date >= 2020-05-01}
thresholds: [0.1, 0.2, 0.3, 0.4, 0.5]
subgroups: [sex, race, managed, management]
incidence: {where: hospitalised == 1, time: days, event: first_event, censored: censored}

sensitivity:
  Multiple imputation: {missing: {method: mice, imputations: 5}, bootstrap: 100}
