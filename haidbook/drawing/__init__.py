"""Pictures that classifiers draw."""
