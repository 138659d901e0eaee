# Minutes, on pictures that come with scikit-image. It proves that everything runs, and supports no claim.
data:
  levels: &levels [10, 100, 500]
  sample: 40
cifar10:
  data: demo
  seeds: [0, 1]
  epochs: 5
  batch_size: 32
miniimagenet:
  <<: &recipe
    models: [resnet10]
    size: 48
    epochs: 6
    batch_size: 16
    learning_rate: 0.003
    schedule: triangle
  levels: *levels
  shares: [0.4]
caltech:
  <<: *recipe
  levels: [10, 100]
  shares: [1]
modes:
  <<: *recipe
  levels: *levels
embeddings: &sample
  images: 40
  levels: *levels
entropy:
  <<: *sample
  groups: 4
filesize:
  images: 6
  levels: *levels
