"""A first stage that lets plain texts skip the encoder."""
