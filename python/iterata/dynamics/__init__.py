"""The analyses, one a module."""
