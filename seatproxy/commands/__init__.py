"""What an agent can do to an app. Each command is declared once, for the CLI, MCP and batches alike."""
