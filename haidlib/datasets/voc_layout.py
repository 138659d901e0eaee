"""Pascal VOC's classes and folders, without torch."""

from pathlib import Path

CLASSES = [
    "background",
    "aeroplane",
    "bicycle",
    "bird",
    "boat",
    "bottle",
    "bus",
    "car",
    "cat",
    "chair",
    "cow",
    "diningtable",
    "dog",
    "horse",
    "motorbike",
    "person",
    "pottedplant",
    "sheep",
    "sofa",
    "train",
    "tvmonitor",
]
IGNORE = 255  # a mask's pixels that count for no class
YEARS = "2007", "2012"


def year_folder(root: Path, year: str = "") -> Path:
    """Find the folder with JPEGImages and ImageSets, given that folder, its VOCdevkit or the parent of that."""
    names = [f"VOC{one}" for one in ([year] if year else YEARS)]
    folders = [parent / name for name in names for parent in (root / "VOCdevkit", root)]
    if root.name in names or not root.name.startswith("VOC20"):
        folders.append(root)
    found = [folder for folder in folders if (folder / "JPEGImages").is_dir() and (folder / "ImageSets").is_dir()]
    if not found or (len(found) > 1 and not year):
        wanted = " or ".join(f"VOCdevkit/{name}" for name in names)
        raise ValueError(f"{root} must hold one year of Pascal VOC, with JPEGImages and ImageSets in {wanted}")
    return found[0]
