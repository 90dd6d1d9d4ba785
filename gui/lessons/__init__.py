"""Lessons: the file format, and the player that stages their scenes."""
