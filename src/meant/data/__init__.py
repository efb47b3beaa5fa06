"""Files to a Dataset, and back."""

from meant.data.sources import Source, read
from meant.data.writing import write

__all__ = ["Source", "read", "write"]
