"""The HTTP server: models kept loaded, requests batched, and Rasa's API beside our own."""
