"""The paper's numbers. Accuracy, mIoU and mAP are in percent."""

from .intervals import Level

_LEVELS: tuple[Level, ...] = 10, 30, 50, 100, 500, 1000, "raster"
_TABLES_S1_AND_S2 = {
    ("resnet50", 0.2): (17.00, 25.98, 27.67, 32.43, 39.90, 40.10, 42.67),
    ("resnet50", 0.4): (22.67, 33.80, 38.62, 42.82, 51.52, 53.62, 55.78),
    ("resnet50", 0.6): (26.27, 38.40, 43.23, 49.67, 59.27, 61.25, 63.88),
    ("resnet50", 0.8): (27.87, 41.78, 46.90, 53.72, 62.75, 65.42, 67.92),
    ("resnet50", 1.0): (29.40, 43.75, 50.42, 57.07, 65.63, 68.58, 72.12),
    ("mobilenet_v2", 0.2): (18.67, 23.30, 26.30, 28.90, 34.38, 34.18, 34.12),
    ("mobilenet_v2", 0.4): (22.52, 31.12, 33.42, 37.93, 43.85, 45.70, 49.00),
    ("mobilenet_v2", 0.6): (24.78, 34.63, 39.02, 43.73, 51.33, 51.22, 55.72),
    ("mobilenet_v2", 0.8): (27.32, 38.53, 41.97, 47.93, 55.13, 56.87, 61.05),
    ("mobilenet_v2", 1.0): (28.98, 40.00, 44.85, 50.77, 58.93, 61.48, 64.42),
}

CIFAR10: dict[Level, float] = {10: 60.01, 30: 67.02, 50: 68.48, 100: 70.17, "raster": 72.10}  # section 4.2
MINIIMAGENET = {
    key: dict(zip(_LEVELS, row, strict=True)) for key, row in _TABLES_S1_AND_S2.items()
}  # by model and share

# Tables S3 and S4, by backbone. They give the random and raster starts only as differences from each level, and
# S3's differences from MobileNetV2's raster start repeat ResNet-50's, so that one is unknown.
_STARTS: tuple[Level, ...] = "random", *_LEVELS
SEGMENTATION = {
    "resnet50": dict(zip(_STARTS, (38.53, 45.09, 46.09, 46.85, 47.90, 49.43, 49.97, 50.52), strict=True)),
    "mobilenet_v2": dict(zip(_STARTS[:-1], (34.52, 36.40, 38.20, 39.10, 39.01, 40.54, 40.63), strict=True)),
}
DETECTION = {
    "resnet50": dict(zip(_STARTS, (6.81, 21.78, 23.44, 27.39, 31.36, 31.15, 30.59, 27.05), strict=True)),
    "mobilenet_v2": dict(zip(_STARTS, (23.89, 28.23, 29.29, 30.59, 29.87, 29.56, 30.36, 30.66), strict=True)),
}

_RATED: tuple[Level, ...] = _LEVELS[1:]
_TABLE_S5 = {  # mean opinion scores of twelve people, from 1 to 5
    "all": (2.01, 2.44, 3.46, 4.60, 4.78, 4.96),
    "easy": (2.22, 3.39, 3.81, 4.75, 4.89, 4.97),
    "hard": (1.81, 1.50, 3.11, 4.44, 4.67, 4.94),
    "men": (2.20, 2.47, 3.47, 4.75, 4.81, 4.92),
    "women": (1.84, 2.42, 3.44, 4.45, 4.75, 5.00),
}
PERCEPTION = {subset: dict(zip(_RATED, row, strict=True)) for subset, row in _TABLE_S5.items()}
