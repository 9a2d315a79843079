"""Running the checkpoints."""
