"""The operator's configuration and the tenants' policies."""
