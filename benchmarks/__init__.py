"""Measurements of the product. docs/benchmarks.md has their methods."""
