"""Reporting and appraisal instruments, paraphrased, as data."""
