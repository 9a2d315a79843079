"""Training the sliding-window detectors."""
