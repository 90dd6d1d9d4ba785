"""The pipeline from an image, through its features and the classifier, to a prediction."""
