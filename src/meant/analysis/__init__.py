"""What can be learned about a model or its data."""
