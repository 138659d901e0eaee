format: jb-book
root: book/index
parts:
  - caption: The drawings
    chapters:
      - file: book/gallery
      - file: book/generator
      - file: book/data
  - caption: The experiments
    chapters:
      - file: book/embeddings
      - file: book/miniimagenet
      - file: book/caltech
      - file: book/cifar10
      - file: book/modes
      - file: book/segmentation
      - file: book/detection
      - file: book/attention
      - file: book/entropy
      - file: book/filesize
  - caption: Manual
    chapters:
      - file: docs/fit
      - file: docs/store
      - file: docs/data
      - file: docs/study
      - file: docs/cluster
      - file: docs/benchmarks
      - file: docs/develop
