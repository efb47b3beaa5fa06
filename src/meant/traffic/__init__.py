"""Learning from what users really send: which texts to label, and which intents are missing."""
