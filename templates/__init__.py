"""Jinja templates, styles and scripts of everything that cvaudit prints."""
