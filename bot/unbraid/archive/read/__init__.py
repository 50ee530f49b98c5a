"""What commands, pages and the terminal ask of the archive.

These are plain SQL on `sqlite3`. Importing SQLAlchemy takes longer than a whole query from the
terminal may, and building its statements takes longer than SQLite needs to answer them.
"""
