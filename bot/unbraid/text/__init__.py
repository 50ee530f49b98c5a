"""The text layer: what a line says, worked out once for every algorithm."""
