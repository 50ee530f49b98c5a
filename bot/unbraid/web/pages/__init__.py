"""One module for each kind of page. Each answers `?format=json` with the same data."""
