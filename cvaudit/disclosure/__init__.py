"""Small-count protection, applied to the evidence before anything is rendered."""
