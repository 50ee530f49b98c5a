"""The archive's Alembic migrations."""
