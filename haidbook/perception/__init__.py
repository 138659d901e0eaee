"""The survey on how many shapes a person needs."""
