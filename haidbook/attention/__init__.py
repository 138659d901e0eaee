"""Where the detectors look."""
