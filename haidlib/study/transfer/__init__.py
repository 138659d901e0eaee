"""Segmentation and detection on Pascal VOC, from the backbones that the classifiers keep."""
