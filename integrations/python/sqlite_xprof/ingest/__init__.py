"""Exports the hosts of a run apart, on Dask, and merges them."""
