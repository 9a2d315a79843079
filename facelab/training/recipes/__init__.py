"""A recipe a model: its data, samples, network, loss and scores."""
