"""Pretrained encoders, fetched and prepared for the runtime."""

from meant.fitting.encoders.cache import load_encoder
from meant.fitting.encoders.choice import ENGLISH, MULTILINGUAL, choose_encoder, choose_source

__all__ = ["ENGLISH", "MULTILINGUAL", "choose_encoder", "choose_source", "load_encoder"]
