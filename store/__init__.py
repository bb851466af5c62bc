"""The contract between the writer and the readers."""
