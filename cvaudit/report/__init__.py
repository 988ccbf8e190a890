"""HTML, PDF, Word, figures and the calculator. Estimates nothing."""
