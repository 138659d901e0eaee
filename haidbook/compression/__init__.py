"""Drawings as compressed images, beside JPEG and WebP."""
