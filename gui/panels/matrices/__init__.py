"""A small model as editable matrices."""
