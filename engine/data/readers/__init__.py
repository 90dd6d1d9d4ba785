"""One reader per file format. Each turns files into a `Source`."""
