"""The panel for painting on an image or a template."""
