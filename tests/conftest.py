import numpy as np
import pytest
import skimage.data
from hypothesis import settings
from PIL import Image

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not pytest.importorskip("torch").cuda.is_available():
        is_asked_for = "gpu" in item.config.getoption("markexpr").replace("not gpu", "")
        (pytest.fail if is_asked_for else pytest.skip)("there is no GPU")


@pytest.fixture(autouse=True)
def haid_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HAID_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def photo():
    """The cat, at 256 x 170."""
    return np.asarray(Image.fromarray(skimage.data.chelsea()).resize((256, 170)))


@pytest.fixture(scope="session")
def thumbnail():
    """The astronaut, at 32 x 32."""
    return np.asarray(Image.fromarray(skimage.data.astronaut()).resize((32, 32)))


@pytest.fixture
def make_images(tmp_path, photo):
    """Write a different crop of the cat under each name, and return the folder."""

    def make(names, folder="images"):
        for name in names:
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            x, y = np.random.default_rng(list(name.encode())).integers(130, size=2)
            Image.fromarray(photo[y : y + 24, x : x + 32]).save(path)
        return tmp_path / folder

    return make
