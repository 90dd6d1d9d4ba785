"""The confusion matrix, and the examples behind each count."""
