"""Gate a clinical extract, develop and validate a risk model, and report it with its evidence."""

__version__ = "0.1.0"
