"""A small change to the eye is a large one to the pixels, and to the classifier."""
