"""The lecture's table: examples across, classes down, and how the scores become one loss."""
