title: A synthetic study
synthetic: true
data: extract.csv
schema: schema.yaml
predictors:
  age:
    spline: 3
  sex: {}
  urea:
    transform: log1p
validation:
  bootstrap: 0
thresholds:
- 0.3
answers: answers.yaml
missing:
  indicators: true
model:
  kind: ridge
  C: 1
