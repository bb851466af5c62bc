"""The deep agent that answers from the docs, and its chat routes."""
