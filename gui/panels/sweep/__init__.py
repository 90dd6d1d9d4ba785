"""Choosing a setting by its accuracy on the validation split."""
