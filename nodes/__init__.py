"""The graph's nodes, each with its prompts."""
