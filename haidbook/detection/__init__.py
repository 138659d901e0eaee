"""Object detection from abstract backbones."""
