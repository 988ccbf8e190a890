"""Checklist answers and reviewer checks, decided from the evidence alone."""
