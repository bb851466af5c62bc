"""HTTP and MCP: who is calling, and the routes."""
