"""What the panels ask about a model and its data. Training depends on none of it."""
