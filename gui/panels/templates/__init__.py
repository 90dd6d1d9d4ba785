"""Each class's weights as a picture."""
