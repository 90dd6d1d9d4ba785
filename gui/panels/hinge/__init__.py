"""The hinge loss and the 0-1 loss against the score difference, with a histogram of the batch."""
