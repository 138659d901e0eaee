"""What the segmentation, detection and attention chapters share."""
