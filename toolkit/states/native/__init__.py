"""Calling compiled kernels without importing numba, which would take as long as counting the whole 3x3 game.

numba turns a kernel into machine code once (`compiling`). Later runs load that code with llvmlite (`objects`).
"""

from toolkit.states.native.calls import Fixed, Kernel

__all__ = ["Fixed", "Kernel"]
