"""The StateGraph, its checkpoints, and the agent that runs it."""
