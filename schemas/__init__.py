"""Schemas, example studies and the library of clinical ranges."""
