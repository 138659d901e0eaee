"""Pretrained encoders, as tiny models that are saved to a folder."""

import pytest
import torch
import transformers
from PIL import Image

from haidbook.shared.embedding import activations
from haidlib.study.trials import predictions, run_trials

TINY = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 32, "patch_size": 16}
PROCESSOR = transformers.ViTImageProcessor(size={"height": 32, "width": 32})


def saved(class_name, folder, **settings):
    model_class = getattr(transformers, class_name)
    model = model_class(model_class.config_class(**settings)).eval()
    model.save_pretrained(folder)
    PROCESSOR.save_pretrained(folder)
    return model


@pytest.fixture
def images(thumbnail):
    return [Image.fromarray(thumbnail), Image.fromarray(255 - thumbnail)]


@pytest.mark.parametrize(
    ("class_name", "settings"),
    [
        ("ViTForImageClassification", TINY),
        ("DeiTForImageClassification", TINY),
        ("ResNetForImageClassification", {"embedding_size": 8, "hidden_sizes": [16], "depths": [1]}),
    ],
)
def test_a_classifier_gives_the_features_that_its_last_layer_reads(class_name, settings, images, tmp_path):
    model, features = saved(class_name, tmp_path, **settings), []
    model.classifier.register_forward_pre_hook(lambda layer, inputs: features.append(inputs[0].flatten(1)))
    model(**PROCESSOR(images, return_tensors="pt"))
    torch.testing.assert_close(activations(images, str(tmp_path)), features[0], atol=0.05, rtol=0.05)


@pytest.mark.parametrize("class_name", ["ViTModel", "Dinov2Model"])
def test_a_pooler_that_has_weights_is_used(class_name, images, tmp_path):
    expected = saved(class_name, tmp_path, **TINY)(**PROCESSOR(images, return_tensors="pt")).pooler_output
    torch.testing.assert_close(activations(images, str(tmp_path)), expected, atol=0.05, rtol=0.05)


@pytest.mark.parametrize("class_name", ["ViTForImageClassification", "Dinov2Model"])
def test_a_checkpoint_that_lacks_weights_is_refused(class_name, images, tmp_path):
    config = saved(class_name, tmp_path, **TINY).config
    config.num_hidden_layers = 2
    config.save_pretrained(tmp_path)
    with pytest.raises(ValueError, match=r"lacks \d+ of the model's weights"):
        activations(images, str(tmp_path))


def test_a_model_without_one_vector_for_an_image_is_refused(images, tmp_path):
    saved("ViTMAEModel", tmp_path, **TINY)
    with pytest.raises(ValueError, match="no single vector"):
        activations(images, str(tmp_path))


def test_a_trial_runs_again_with_the_new_weights_in_a_folder(images, tmp_path):
    def embed(encoder):
        return {"features": activations(images, encoder).numpy()}

    found = []
    for _ in range(2):
        saved("Dinov2Model", tmp_path / "model", **TINY)
        found.append(predictions(run_trials(embed, [{"encoder": str(tmp_path / "model")}])["trial"][0])["features"])
    assert abs(found[0] - found[1]).max() > 0.1
