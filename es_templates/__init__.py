"""Mappings and templates, as JSON that can also be applied by hand."""
