format: jb-book
root: book/index
parts:
  - caption: The drawings
    chapters:
      - file: book/gallery
      - file: book/generator
  - caption: The experiments
    chapters:
      - file: book/cifar10
  - caption: Manual
    chapters:
      - file: docs/fit
      - file: docs/store
      - file: docs/study
      - file: docs/benchmarks
      - file: docs/develop
