"""The engine: features, counts, methods, scoring and evaluation. It needs numpy only."""
