"""The HTTP API, its page, and the MCP server."""
