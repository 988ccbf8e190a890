"""The files that users write: schema, study and answers."""
