"""One typed function for each command."""
