id: id
outcome: died
columns:
  admitted:
    type: date
    label: Admission
  age:
    type: number
    label: Age
    unit: years
    min: 18
    max: 110
  sex:
    type: category
    label: Sex
    levels:
    - Female
    - Male
  site:
    type: category
    label: Site
    levels:
    - North
    - South
    - East
    - West
  smoker:
    type: binary
    label: Smoker
  urea:
    type: number
    label: Urea
    unit: mmol/L
    min: 0
  score:
    type: number
    label: Published risk
    min: 0
    max: 1
  days:
    type: number
    label: Stay
    unit: days
    min: 0
  exit:
    type: category
    levels:
    - home
    - transfer
    - still in
  died:
    type: binary
    label: Death
