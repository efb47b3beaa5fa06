"""A trained model at work. Nothing here needs a training library."""
