"""The comparison with direct simulation, and the variance experiment."""
