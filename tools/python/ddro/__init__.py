"""Search a ddro workspace from Python. `ddro.terrier` has PyTerrier's transformers."""

from ddro.client import Client, DdroError, Hit

__all__ = ["Client", "DdroError", "Hit"]
