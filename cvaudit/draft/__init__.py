"""Drafts a schema and a study from an unseen extract."""
