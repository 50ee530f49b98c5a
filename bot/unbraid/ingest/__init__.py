"""The way into the archive: filters, then the pipeline, then the writer."""
