"""The functions of pulpie_cli.commands as MCP tools."""
