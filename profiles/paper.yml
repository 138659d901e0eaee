# The paper's data and recipes, with the three seeds that a verdict needs.
data:
  miniimagenet: miniimagenet
  caltech: caltech256
  cifar10: cifar10
cifar10:
  data: cifar10
  efforts: [primitive]
  baseline: jpeg
  extra_seeds: [3, 4]
  levels: [10, 30, 50, 100]
  mode: 0
  epochs: 10
  batch_size: 256
  learning_rate: 0.001
miniimagenet:
  <<: &recipe
    effort: primitive
    models: [resnet50, mobilenet_v2]
    seeds: [0, 1, 2]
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
  seeds: [0, 1, 2]
filesize:
  data: miniimagenet
  speckle: 15
  colour_precision: 6
  gradient_step: 16
segmentation:
  <<: &transfer
    data: voc2012
    train: train
    test: val
    pretraining: {data: miniimagenet}
    levels: *levels
    seeds: [0, 1, 2]
  models: [resnet50, mobilenet_v2]
  size: 520
  crop: 480
  epochs: 200
  batch_size: 8
  learning_rate: 0.0009
detection:
  <<: &detector
    <<: *transfer
    anchors: [32, 64, 128, 256, 512]
    epochs: 20
    learning_rate: 0.005
    schedule: decay
  models: [resnet50, mobilenet_v2]
  ssd_epochs: 120
  ssd_learning_rate: 0.001
  ssd_schedule: drops
attention:
  <<: *detector
  model: resnet50
perception:
  data: miniimagenet
  rotate: false
# Beyond the paper
resolution:
  data: miniimagenet
  model: resnet50
  epochs: 120
  batch_size: 256
  learning_rate: 0.0001
  schedule: constant
fidelity:
  data: cifar10
  photos: imagenette
robustness:
  data: imagenette
  prefix: ILSVRC2012_val_
  images: 0
  conflicts: cue-conflict
budget:
  data: miniimagenet
  model: resnet18
  size: 128
  epochs: 60
compression:
  data: miniimagenet
shapes:
  data: cifar10
  epochs: 30
strokes:
  data: quickdraw
  size: 64
deepsvg:
  data: tabler
  width: 256
  depth: 4
  epochs: 300
  learning_rate: 0.001
drawing:
  data: imagenette
  classes: [tench, English springer, cassette player, chain saw, church, French horn, garbage truck, gas pump, golf ball,
    parachute]  # all ten
  size: 224
  steps: 4000
similarity:
  data: objects92
