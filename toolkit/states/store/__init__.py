"""A folder of layers: checksummed, compressed parts under a versioned manifest. docs/formats.md describes it."""

from toolkit.states.store.bundles import Damaged
from toolkit.states.store.folder import Store
from toolkit.states.store.parts import Part, StoredLayer

__all__ = ["Damaged", "Part", "Store", "StoredLayer"]
