"""The loss over a plane of weights, with the path of descent across it."""
