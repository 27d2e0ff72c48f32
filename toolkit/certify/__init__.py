"""A proved lower bound on the chance of making a tile, with a certificate that a short program checks."""

from toolkit.certify.api import certify, check_certificate
from toolkit.certify.results import Certificate

__all__ = ["Certificate", "certify", "check_certificate"]
