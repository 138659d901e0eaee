"""Semantic segmentation from abstract backbones."""
