"""The companion studies: sketches, DeepSVG, classifier-drawn pictures and similarity spaces."""
