"""The only code that knows SQL. Everything is stored by tenant."""
