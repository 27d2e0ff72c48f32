"""Games that attain the bounds: found by search, shipped with the package, and replayed by the referee."""

from toolkit.witness.api import find_witness, load_witness, witness_names
from toolkit.witness.results import Witness

__all__ = ["Witness", "find_witness", "load_witness", "witness_names"]
