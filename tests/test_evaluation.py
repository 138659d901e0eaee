"""`evaluate` and `haid evaluate`."""

import sys

import numpy as np
import pandas as pd
import pytest
import skimage.data
import torch
from helpers import rmse
from PIL import Image
from scipy.stats import binomtest
from torch import nn
from torchvision.transforms import v2

from haidlib import fit
from haidlib.cli import main
from haidlib.datasets import build
from haidlib.datasets.labels import label_names, match_classes
from haidlib.datasets.report import StoreWarning
from haidlib.study.classification import Recipe, classify
from haidlib.study.classifiers import Classifier, load_classifier
from haidlib.study.evaluation import evaluate, predict_levels
from haidlib.study.trials import grid, predictions, weights

TO_FLOAT = v2.Compose([v2.Resize((8, 8)), v2.ToImage(), v2.ToDtype(torch.float32, scale=True)])
MEAN_COLOUR = Classifier(nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten()), TO_FLOAT, ["red", "green, lime", "blue"])


@pytest.fixture
def colours(tmp_path):
    """Three red images and a greenish one that the folder calls red, and four blue ones."""
    for name, shades in {"Red": [(200, 0, 0)] * 3 + [(100, 200, 0)], "blue": [(0, 0, 200)] * 4}.items():
        (tmp_path / "colours" / name).mkdir(parents=True)
        for number, shade in enumerate(shades):
            Image.new("RGB", (10 + number, 10), shade).save(tmp_path / "colours" / name / f"{number}.png")
    return tmp_path / "colours"


def test_accuracy_over_all_classes_and_over_the_folders(colours):
    table = evaluate({"mean": MEAN_COLOUR}, colours, [1, 5])
    assert table[["model", "level", "accuracy", "restricted_accuracy", "images"]].to_numpy().tolist() == [
        ["mean", level, 87.5, 100, 8] for level in (1, 5, "raster")
    ]
    for name, right in ("accuracy", 7), ("restricted_accuracy", 8):
        bounds = table[[f"{name}_low", f"{name}_high"]].iloc[0] / 100
        assert list(bounds) == pytest.approx(list(binomtest(right, 8).proportion_ci(method="wilson")))
    wrong = predict_levels(MEAN_COLOUR, colours, [1]).query("not correct")
    assert set(wrong["file"]) == {"Red/3.png"} and set(wrong["predicted"]) == {"green, lime"}


def test_all_models_see_one_drawing_and_blur_has_its_error(make_images, photo):
    folder, seen = make_images(["red/a.png", "blue/b.png"]), []
    Image.fromarray(photo).save(folder / "red/a.png")
    Image.new("RGB", (9, 9)).save(folder / "blue/b.png")
    spy = MEAN_COLOUR._replace(transform=lambda image: seen.append(np.asarray(image)) or TO_FLOAT(image))
    evaluate([spy, spy], folder, [10, 100], blur=True, mode="triangle", effort="primitive")
    first, second = np.split(np.array([one for one in seen if one.shape == photo.shape]), 2)
    drawing = fit(photo, [10, 100], "triangle", "primitive")
    assert (first == second).all() and (first[:2] == [drawing[:10].render(), drawing.render()]).all()
    errors = [rmse(one, photo) for one in first]
    assert errors[2:4] == pytest.approx(errors[:2], rel=0.03) and errors[4] == 0


def test_a_store_gives_what_its_folder_gives(colours, tmp_path):
    store = build(colours, tmp_path / "store", [1, 5])
    pd.testing.assert_frame_equal(
        predict_levels(MEAN_COLOUR, store.folder), predict_levels(MEAN_COLOUR, colours, [1, 5])
    )
    with pytest.raises(ValueError, match="another effort"):
        evaluate(MEAN_COLOUR, store, effort="best")
    divided = build(colours, tmp_path / "divided", [1], split="3:1")
    assert [evaluate(MEAN_COLOUR, divided, split=split)["images"][0] for split in (None, "all")] == [2, 8]


def test_what_is_left_out_is_named(colours):
    (colours / "blue").rename(colours / "navy")
    (colours / "Red/cut.png").write_bytes((colours / "Red/0.png").read_bytes()[:40])
    with pytest.warns(StoreWarning) as caught:
        assert evaluate(MEAN_COLOUR, colours, [1])["images"][0] == 4
    assert "navy" in str(caught[0].message) and "Red/cut.png" in str(caught[1].message)


@pytest.mark.filterwarnings("error")
def test_a_class_map_gives_one_label_or_several(colours, tmp_path):
    (colours / "blue").rename(colours / "navy")
    (tmp_path / "map.csv").write_text("Class;Label\nnavy;2\nRed;red\nRed;lime\n")
    (tmp_path / "map.json").write_text('{"navy": "blue", "Red": [0, 1]}')
    for class_map in {"navy": 2, "Red": ["red", "green"]}, tmp_path / "map.csv", tmp_path / "map.json":
        assert evaluate(MEAN_COLOUR, colours, [1], class_map=class_map)["accuracy"].tolist() == [100, 100]
    with pytest.raises(ValueError, match="'violet' is no label"):
        evaluate(MEAN_COLOUR, colours, [1], class_map={"navy": "violet"})


def test_imagenets_classes_go_by_code_or_name_and_a_shared_name_is_not_guessed():
    folders = ["n01440764", "n02102040_springer", "Golf_ball", "Tinca tinca", "crane"]
    with pytest.warns(StoreWarning, match="crane, which may be 134 .* or 517"):
        matched = match_classes("net", label_names(None, 1000, folders), folders, {})
    assert list(matched.values()) == [[0], [217], [574], [0]]


def test_a_users_module_is_left_as_it_was(colours):
    network = nn.Sequential(nn.BatchNorm2d(3), nn.Dropout(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(3, 2))
    network[1].eval()
    evaluate(network, colours, [1])
    assert [layer.training for layer in network[:2]] == [True, False] and network[0].num_batches_tracked == 0


MODULE = """
from torch import nn

def small(num_classes):
    return Net(num_classes)

class Net(nn.Module):
    def __init__(self, classes):
        super().__init__()
        self.out, self.fc = nn.Linear(4, classes), nn.Linear(3, 4)

    def forward(self, images):
        return self.out(self.fc(images.mean((2, 3))))

def trained():
    network = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten())
    network.classes = ["red", "green", "blue"]
    return network
"""


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HAID_CORES", "1")
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    (tmp_path / "my_nets.py").write_text(MODULE)
    yield tmp_path / "my_nets.py"
    sys.modules.pop("my_nets", None)


def test_the_command_writes_a_table_a_plot_and_predictions(colours, own_module, capsys):
    assert (
        main(["evaluate", str(colours), "--model", "my_nets:trained", "--levels", "1,5", "--blur", "-o", "out/"]) == 0
    )
    table = pd.read_csv("out/accuracy.csv")
    assert table["level"].tolist() == ["1", "5", "raster"] and table["accuracy"].tolist() == [87.5] * 3
    assert len(pd.read_csv("out/predictions.csv")) == 8 * 5 and Image.open("out/accuracy.png").width > 500
    assert "87.5" in capsys.readouterr().out
    for model, cause in ("my_nets:small", "no argument"), ("my_nets:absent", "cannot import"), ("resnet17", "resnet17"):
        assert main(["evaluate", str(colours), "--model", model]) == 1 and cause in capsys.readouterr().err


@pytest.mark.parametrize(
    "model",
    [
        "my_nets:small",
        "test_resnet",
        "vit_tiny_patch16_224",
        lambda num_classes: nn.Sequential(nn.Flatten(), nn.Linear(3072, num_classes)),
    ],
)
def test_a_trial_keeps_a_classifier_that_predicts_as_it_did(make_images, own_module, model):
    store = build(make_images([f"{label}/{n}.png" for label in "ab" for n in range(8)]), "store", [3], split="1:1")
    row = classify(store, grid(model=[model], level=[3], share=[1], seed=[0]), Recipe(32, 2, 4, 0.003)).iloc[0]
    found = predict_levels(row["trial"], store).query("level == 3")
    sure = found["probability"].to_numpy() > 0.52  # training may use bfloat16
    assert (found["predicted"].map("ab".index).to_numpy() == predictions(row["trial"])["predicted"])[sure].all()
    network, _, classes = load_classifier(row["trial"])
    head = network.state_dict().keys() - weights(row["trial"]).keys()
    assert classes == ["a", "b"] and [len(network.state_dict()[name]) for name in head] == [2, 2]


def test_editing_a_named_function_runs_its_trials_again(make_images, own_module):
    store, trials = build(make_images([f"{a}/{n}.png" for a in "ab" for n in range(2)]), "store", [1], split="1:1"), []
    for width in "45":
        own_module.write_text(MODULE.replace("4", width) + "#" * int(width))
        sys.modules.pop("my_nets", None)
        trials.append(
            classify(store, grid(model="my_nets:small", level=[1], share=[1], seed=[0]), Recipe(8, 1))["trial"][0]
        )
    assert [len(weights(trial)["fc.bias"]) for trial in trials] == [4, 5]


@pytest.mark.slow
def test_on_photographs_each_model_equals_its_publishers_pipeline(tmp_path):
    import timm
    import transformers

    photographs = {"espresso": skimage.data.coffee(), "n02124075": skimage.data.chelsea()}
    for name, pixels in photographs.items():
        (tmp_path / "photos" / name).mkdir(parents=True)
        Image.fromarray(pixels).save(tmp_path / "photos" / name / "1.png")
    found = predict_levels(["resnet18.a1_in1k", "microsoft/resnet-50"], tmp_path / "photos", [10]).query(
        "level == 'raster'"
    )
    images, network = (
        list(map(Image.fromarray, photographs.values())),
        timm.create_model("resnet18.a1_in1k", True).eval(),
    )
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    expected = network(torch.stack(list(map(transform, images)))).softmax(1).amax(1).tolist()
    expected += [
        best[0]["score"] for best in transformers.pipeline("image-classification", "microsoft/resnet-50")(images)
    ]
    assert found["probability"].tolist() == pytest.approx(expected, abs=1e-3) and found["restricted_correct"].all()
    with pytest.raises(ValueError, match="no trained classifier"):
        load_classifier("facebook/dinov2-small")
