"""How a classifier reads long texts, and when it may stop early."""
