"""The database: engine, tables, migrations and leases. One schema serves SQLite and PostgreSQL."""
