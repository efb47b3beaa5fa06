"""The formats in which predictions are written: JSON Lines, CSV and TSV, and Parquet."""
