"""Rasa's HTTP API for NLU, so that meant can stand in for its server."""
