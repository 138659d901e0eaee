format: jb-book
root: book/index
parts:
  - caption: The drawings
    chapters:
      - file: book/explorer
      - file: book/gallery
      - file: book/generator
      - file: book/data
  - caption: The paper's experiments
    chapters:
      - file: book/embeddings
      - file: book/miniimagenet
      - file: book/caltech
      - file: book/cifar10
      - file: book/modes
      - file: book/segmentation
      - file: book/detection
      - file: book/attention
      - file: book/perception
      - file: book/entropy
      - file: book/filesize
  - caption: Beyond the paper
    chapters:
      - file: book/best
      - file: book/fidelity
      - file: book/budget
      - file: book/compression
      - file: book/shapes
  - caption: Companion studies
    chapters:
      - file: book/strokes
      - file: book/deepsvg
      - file: book/drawing
      - file: book/similarity
  - caption: Do it yourself
    chapters:
      - file: docs/study
      - file: docs/own
      - file: docs/model
      - file: docs/survey
      - file: docs/companions
      - file: docs/extend
      - file: docs/shape
      - file: docs/gpu
      - file: docs/cluster
  - caption: Reference
    chapters:
      - file: docs/fit
      - file: docs/store
      - file: docs/data
      - file: docs/vector
      - file: docs/api
      - file: book/runs
      - file: docs/benchmarks
      - file: docs/develop
