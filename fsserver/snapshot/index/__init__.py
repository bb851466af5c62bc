"""The terms and vectors of a snapshot, which search ranks by."""
