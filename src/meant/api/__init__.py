"""What users call, and what the command, the server and the estimator call."""
