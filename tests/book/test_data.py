from dataclasses import replace
from pathlib import Path

from haidbook.data import CHAPTER, store_labels
from haidlib.study.results import read_run

OLD = read_run(Path(__file__).parents[1] / "records/0.4.0", "data")


def test_an_old_record_gets_the_provenance_of_each_data_set():
    parts = CHAPTER.judged(OLD).provenance.parts
    assert [part.data for part in parts.values()] == ["miniimagenet", "caltech101", "cifar10"]
    assert parts["Caltech"].images == {"train": 7809, "test": 868}


def test_a_store_is_labelled_by_the_data_that_it_was_drawn_from():
    run = CHAPTER.judged(replace(OLD, rows=OLD.rows.replace({"data": {"miniimagenet": "demo-photos"}})))
    assert not run.is_real
    assert list(store_labels(run).values()) == [
        "demo-photos in place of miniImageNet, mode 0",
        "demo-photos in place of miniImageNet, mode 1",
        "Caltech-101, mode 0",
        "CIFAR-10, mode 0",
    ]
