"""The networks, and how a run starts from a checkpoint."""
