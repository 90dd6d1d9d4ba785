"""Which classes are taken for which, and the examples behind each count."""
