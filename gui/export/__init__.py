"""Pictures, animations, tables and scripts of a run."""
