"""Training, export and scoring of every model. Needs the `train` extra."""
