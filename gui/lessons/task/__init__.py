"""A scene's task: its goal and limits, the student's attempt, and the record of those solved."""
