format: jb-book
root: book/index
parts:
  - caption: The drawings
    chapters:
      - file: book/explorer
      - file: book/gallery
      - file: book/generator
      - file: book/data
        title: "Building HAID's three data sets"
  - caption: The paper's experiments
    chapters:
      - file: book/embeddings
        title: "Embeddings: drawings beside photographs"
      - file: book/miniimagenet
        title: "miniImageNet: how many shapes?"
      - file: book/resolution
        title: "Imagewoof: from 64 to 224 pixels"
      - file: book/caltech
        title: "Caltech: does the trend hold?"
      - file: book/cifar10
        title: "CIFAR-10: small images"
      - file: book/modes
        title: "Modes: are triangles enough?"
      - file: book/segmentation
        title: "Segmentation on Pascal VOC"
      - file: book/detection
        title: "Detection on Pascal VOC"
      - file: book/attention
        title: "Grad-CAM: where detectors look"
      - file: book/perception
        title: "A survey of people's perception"
      - file: book/entropy
        title: "Entropy: do complex images lose more?"
      - file: book/filesize
        title: "File sizes: SVG, JPEG and WebP"
  - caption: Beyond the paper
    chapters:
      - file: book/best
        title: "The best effort: more from each shape"
      - file: book/fidelity
        title: "Fidelity: the abstraction, or the tool?"
      - file: book/robustness
        title: "Robustness: pretrained networks on drawings"
      - file: book/budget
        title: "A budget of shapes for each image"
      - file: book/compression
        title: "Compression: triangles against WebP"
      - file: book/shapes
        title: "A transformer on the shapes"
  - caption: Companion studies
    chapters:
      - file: book/strokes
        title: "Quick, Draw!: pen sketches"
      - file: book/deepsvg
        title: "DeepSVG: redrawing icons"
      - file: book/drawing
        title: "Prints that classifiers draw"
      - file: book/similarity
        title: "Similarity: people and networks"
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
      - file: docs/glossary
      - file: docs/statistics
      - file: docs/references
      - file: docs/fit
      - file: docs/store
      - file: docs/data
      - file: docs/vector
      - file: docs/api
      - file: book/runs
      - file: docs/benchmarks
      - file: docs/develop
