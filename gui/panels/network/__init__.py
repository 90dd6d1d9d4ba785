"""A pretrained network with the linear classifier as its last layer, and what that gains."""
