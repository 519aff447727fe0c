"""What a user changes in a result: the log, and how the decision honours it."""
