"""Everything that knows nothing of the graph."""
