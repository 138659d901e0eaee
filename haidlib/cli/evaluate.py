"""Measure how trained classifiers cope with drawings of each level."""

import argparse

from ..datasets.report import printing_warnings
from .options import MODES, levels


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("source", help="a folder with a folder of images for each class, a name from `haid data`, or a store")
    model = "a timm or Hugging Face name, module:function, or a trial's identifier; may be repeated"
    add("--model", dest="models", action="append", required=True, metavar="NAME", help=model)
    add("--levels", type=levels, metavar="N,N", help="numbers of shapes (default 10,30,50,100,500,1000, or a store's)")
    add("-o", "--output", metavar="FOLDER", help="gets accuracy.csv, accuracy.png and predictions.csv")
    add("--blur", action="store_true", help="as a control, blur each photograph to the error of each drawing")
    add("--class-map", metavar="FILE", help="a CSV file with the columns class and label, or a JSON file")
    add("--split", choices=["train", "val", "test", "all"], help="default: test, or else val, or else all images")
    add("--mode", help=f"{MODES} (default 0)")
    add("--effort", help="fast (the default), best, or primitive")
    add("--seed", type=int, metavar="N", help="the same seed gives the same drawings (default 0)")
    add("--batch-size", type=int, metavar="N", help="images in one pass through a network (default 8)")
    add("--quiet", action="store_true", help="show no progress bar")


def main(options: argparse.Namespace) -> int:
    """Evaluate the models, and print their accuracy by level."""
    from ..study.evaluation import evaluate

    names = "models source levels output blur class_map split mode effort seed batch_size"
    given = {name: value for name in names.split() if (value := getattr(options, name)) is not None}
    with printing_warnings(at_once=True):
        table = evaluate(**given, progress=not options.quiet)
    columns = ["model", "level", "images", "accuracy", "accuracy_low", "accuracy_high", "restricted_accuracy"]
    print(table.filter([*columns, "blur_accuracy"]).to_string(index=False, float_format="{:.1f}".format, na_rep=""))
    if options.output:
        print(f"The table, its plot and each image's predictions are in {options.output}")
    return 0
