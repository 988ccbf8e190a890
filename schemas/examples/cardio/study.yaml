title: Cardiovascular complications in adults hospitalised with COVID-19 (synthetic cohort)
synthetic: true
data: synthetic.csv.gz
schema: schema.yaml
answers: answers.yaml
seed: 1

predictors:
  Age: {expect: higher}
  Sex:
  Cough:
  IschemicCAD: {expect: higher}
  LYM: {expect: lower}
  BUN: {transform: log1p, expect: higher}
  Crea: {transform: log1p, expect: higher}
  PTT: {transform: log1p, expect: higher}
  Procalcitonin: {transform: log1p, expect: higher}
implausible: keep
missing: {method: median, indicators: true}
model: {kind: ridge, C: 1}

validation:
  bootstrap: 1000
thresholds: [0.02, 0.05, 0.10, 0.15, 0.50]
subgroups: [Sex]

sensitivity:
  No procalcitonin: {drop: [Procalcitonin]}
  No PTT or procalcitonin: {drop: [PTT, Procalcitonin]}
  Complete cases: {missing: {method: complete-case}}
  Class-weighted: {model: {kind: ridge, C: 1, class_weight: balanced}}
  Implausible values as missing: {implausible: missing}
  Firth: {model: {kind: firth}}
  Multiple imputation: {missing: {method: mice, imputations: 20}, bootstrap: 200}
