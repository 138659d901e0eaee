"""The survey page and its answers, which the perception and drawing chapters share."""
