"""Each method is a short composition of shared parts, and one line of the table."""
