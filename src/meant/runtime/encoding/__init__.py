"""Sentence encoders, and the ONNX Runtime sessions that run them."""
