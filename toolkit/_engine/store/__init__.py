"""A folder of layers: checksummed, compressed parts under a versioned manifest. docs/formats.md describes it."""

from toolkit._engine.store.files import Damaged
from toolkit._engine.store.folder import Store
from toolkit._engine.store.parts import Part, StoredLayer

__all__ = ["Damaged", "Part", "Store", "StoredLayer"]
