"""The REST API. Each call parses its input, calls the service that the workspace calls, and answers."""
