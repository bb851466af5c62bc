"""One revision in memory, narrowed to each caller: shell, search, HTTP and MCP."""
