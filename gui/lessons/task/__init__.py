"""What a task is made of: its goal, its limits, and the record of those that are solved."""
