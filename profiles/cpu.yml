# Real data on two cores. CIFAR-10 is small enough to run in full. benchmarks/schedule.py chose the recipe.
data:
  miniimagenet: miniimagenet
  classes: 20
  caltech: caltech101
  cifar10: cifar10
cifar10:
  data: cifar10
  extra_seeds: [3, 4]
miniimagenet:
  <<: &pretraining
    <<: &recipe
      size: 64
      epochs: 15
      batch_size: 64
      learning_rate: 0.003
      schedule: triangle
    data: miniimagenet
    classes: 20
  models: [resnet10, mobilenet_v2_short]
  seeds: [0, 1, 2]
  shares: [0.2, 0.4]
  shares_for_all: false
resolution:
  data: imagewoof
caltech:
  <<: *recipe
  data: caltech101
  models: [resnet10]
  seeds: [0, 1, 2]
  shares: [1]
modes:
  <<: *recipe
  data: miniimagenet
  classes: 20
  models: [resnet10]
  seeds: [0, 1, 2]
embeddings: &sample
  data: imagewoof
  images: 1000
entropy: *sample
filesize:
  data: imagenet-samples
  images: 100
  least_side: 224
segmentation:
  <<: &transfer
    data: voc2007
    train: trainval
    test: test
    pretraining: *pretraining
    levels: [10, 100, 1000]
    seeds: [0, 1, 2]
    stride: 16
    schedule: triangle
  models: [resnet10]
  size: 96
  crop: 96
  width: 64
  epochs: 50
  learning_rate: 0.001
detection:
  <<: &detector
    <<: *transfer
    size: 128
    longest: 0
    anchors: [8, 16, 32, 64, 128]
    channels: 32
    width: 256
    regions: 32
    epochs: 8
    learning_rate: 0.02
  models: [resnet10]
attention:
  <<: *detector
  model: resnet10
perception:
  data: imagenet-samples
fidelity:
  data: cifar10
  images: 6000
  photos: imagenette
  top_images: 60
robustness:
  data: imagenette
  prefix: ILSVRC2012_val_
  images: 0
  conflicts: cue-conflict
  levels: [10, 100, 1000]
budget:
  data: imagenette
  images: 6000
  embedded: 400
compression:
  data: imagenet-samples
  images: 30
  least_side: 224
shapes:
  data: cifar10
  images: 18000
strokes:
  data: quickdraw
deepsvg:
  data: tabler
drawing:
  data: imagenette
  classes: [tench, English springer, cassette player, chain saw, church, French horn, garbage truck, gas pump, golf ball,
    parachute]  # all ten
similarity:
  data: objects92
