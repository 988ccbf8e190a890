"""Performance measures, the bootstrap, validation cohorts and subgroups."""
