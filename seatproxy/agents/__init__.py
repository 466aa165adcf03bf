"""Front ends for models: an MCP server, and the Anthropic and OpenAI computer tools."""
