"""Each function describes one figure and how to draw it from the results."""
