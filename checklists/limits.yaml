# The label of each cut-off that a sentence prints, by its name under a rule's `limits`.
each: Fewest events for each parameter, by cvaudit's convention
adequate: Events for each parameter that are enough, by cvaudit's convention
inadequate: Events for each parameter below which there are too few, by cvaudit's convention
flexible: Events for each term of a flexible learner, by cvaudit's convention
validation: Fewest people with the outcome, and without it, in a validation set, by cvaudit's convention
lost: Largest share of eligible rows that may be left out of the analysis, by cvaudit's convention
censored: Largest share of a cohort that may be censored before the horizon, by cvaudit's convention
incomplete: Largest share of rows whose gaps may be filled with single values, by cvaudit's convention
replicates: Fewest usable bootstrap replicates, by cvaudit's convention
failed: Largest share of bootstrap replicates that may fail, by cvaudit's convention
rise: Rise in the share missing, from development to a cohort, at which cvaudit warns
events: People with the outcome, and without it, that a data set should have, by cvaudit's convention
