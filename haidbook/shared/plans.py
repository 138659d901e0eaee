"""What the dry run needs to know of work that several chapters share."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from haidlib.study.costs import Work

from .embedding import BATCH_SIZE, pretrained


def encoder_work(trial: Mapping[str, Any]) -> Work:
    """Return the work of embedding each image once with a trial's `encoder`."""
    return Work(partial(pretrained, trial["encoder"]), 224, BATCH_SIZE, 1, trains=False)
