"""Loads and calls a student's code. It judges nothing.

This package also runs in the student's own Python, where Linear Lens is not installed. So it needs
only Python 3.10 and NumPy, and its modules import each other by relative names.
"""
