"""Sweeps whose layers live in a store. Each task takes one part of a layer, on a thread or on a Dask worker.

Tasks read and write files, and return only seals and counts. Each can be run twice without harm.
"""
