"""Where in an example each of its scores comes from."""
