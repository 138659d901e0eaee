"""What several notebooks share: data, trials, training, verdicts and reports."""
