# The `study` extra of pyproject.toml, from conda-forge. A test keeps the two lists equal.
# conda-forge lags behind the exact versions there, so these are only the least that work.
name: haid
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.11,<3.14
  - cairosvg>=2.9
  - cloudpickle
  - cssselect2>=0.8
  - distributed>=2025.1
  - filelock>=3.13
  - fonttools>=4.67
  - ipykernel
  - jupyter-book=1.0.4.post1
  - jupytext
  - loky
  - matplotlib-base
  - nbformat
  - numba>=0.62
  - numpy>=2
  - pandas>=3
  - papermill
  - pillow>=11.3
  - platformdirs>=4
  - pyarrow>=17
  - pytorch>=2.12
  - pyyaml
  - scikit-image>=0.24
  - scikit-learn>=1.8
  - scipy
  - seaborn
  - shapely>=2.1
  - timm
  - tinycss2>=1.4
  - torchvision
  - tqdm>=4.66
  - transformers>=5
  - pip
  - pip:  # not on conda-forge, or too old there
      - grad-cam>=1.5
      - pi-heif>=1.4
      - umap-learn>=0.6
      - vtracer
      - --editable .
