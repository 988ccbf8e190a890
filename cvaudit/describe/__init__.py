"""Who was studied: participant flow, Table 1 and cumulative incidence."""
