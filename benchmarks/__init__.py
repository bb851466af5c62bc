"""Speed and fidelity benchmarks, each beside its peers."""
