"""The main window, and the parts of it that are not panels."""
