"""The window and the command line. All maths lives in `linearlens.engine`."""
