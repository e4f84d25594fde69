"""The routes that a tenant's key can use, besides those to models."""
