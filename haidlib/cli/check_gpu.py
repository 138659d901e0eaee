"""Train each kind of network briefly on the GPU, and print its speed."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("notebooks", nargs="*", metavar="notebook", help="train only the networks of these (default: all)")
    add("--profile", default="paper", help="whose networks, sizes and batches to take (default paper)")
    add("--batches", type=int, default=8, metavar="N", help="steps to time, after as many to warm up (default 8)")
    add("--allow-cpu", action="store_true", help="train on the CPU if there is no GPU")


def main(options: argparse.Namespace) -> int:
    """Fail without a GPU, and otherwise print a row for each network."""
    from ..planning.gpu_check import report_speeds
    from ..primitive.limits import whole_number
    from ..study.hardware import device_name, why_no_gpu
    from ..study.notebooks import plan, planned

    if (cause := why_no_gpu()) and not options.allow_cpu:
        raise ValueError(f"this machine has no GPU that works ({cause}); add --allow-cpu to try the CPU")
    batches, jobs = whole_number("--batches", options.batches, 1, 1000), plan(options.profile, options.notebooks, {})
    print(f"device: {device_name()}")
    report_speeds({job.name: planned(job) for job in jobs}, batches)
    return 0
