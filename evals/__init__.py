"""Retrieval and answer evaluation, and speed benchmarks."""
