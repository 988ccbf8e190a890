statements:
  funding: Nobody.
assessor: An assessor
judgements:
  design:
    answer: Y
    reason: A cohort.
