"""One concern of a model call in each file. `agent/graph.py` gives their order."""
