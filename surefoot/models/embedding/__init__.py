"""The small models for search, which run inside this process: an embedder and a reranker."""
