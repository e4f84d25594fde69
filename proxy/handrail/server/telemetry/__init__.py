"""What is told of each request: its audit record, metrics, log line and trace."""
