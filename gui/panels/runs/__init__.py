"""The runs on show, side by side."""
