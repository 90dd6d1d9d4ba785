"""Random search beside gradient descent."""
