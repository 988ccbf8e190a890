"""Each function lays out one table from the results."""
