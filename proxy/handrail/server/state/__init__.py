"""What a worker holds of each tenant: its policy, its documents and its lessons."""
