"""The result types. Everything that a reader sees is rendered from these; none holds a patient's row."""
