"""The chapter on how pretrained classifiers cope with drawings."""
