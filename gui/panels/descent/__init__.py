"""Gradient descent on a loss of one weight, beside random search."""
