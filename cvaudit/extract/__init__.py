"""Files and databases to text cells, text cells to typed values."""
