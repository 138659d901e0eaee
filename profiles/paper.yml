# The paper's data and recipes.
data:
  miniimagenet: miniimagenet
  caltech: caltech256
  cifar10: cifar10
cifar10:
  data: cifar10
  efforts: [primitive]
  levels: [10, 30, 50, 100]
  mode: 0
  epochs: 10
  batch_size: 256
  learning_rate: 0.001
miniimagenet:
  <<: &recipe
    effort: primitive
    models: [resnet50, mobilenet_v2]
    seeds: [0]
    size: 224
    epochs: 120
    batch_size: 256
    learning_rate: 0.0001
    schedule: constant
  data: miniimagenet
  levels: &levels [10, 30, 50, 100, 500, 1000]
  shares: &shares [0.2, 0.4, 0.6, 0.8]
caltech:
  <<: *recipe
  data: caltech256
  levels: [10, 30, 50, 100]
  shares: *shares
modes:
  <<: *recipe
  data: miniimagenet
  levels: *levels
embeddings: &sample
  data: miniimagenet
  images: 4000
  levels: *levels
entropy:
  <<: *sample
  groups: 20
  classifier: resnet50
filesize:
  data: miniimagenet
  speckle: 15
  colour_precision: 6
  gradient_step: 16
