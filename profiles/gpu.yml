# The paper's data and recipe on one card: ResNet-50's curves on all the data, and its transfer from 100 shapes.
data:
  miniimagenet: miniimagenet
  caltech: caltech256
  cifar10: cifar10
cifar10:
  data: cifar10
miniimagenet:
  data: miniimagenet
  models: [resnet50]
  shares: [1]
resolution:
  data: imagewoof
caltech:
  data: caltech256
  models: [resnet50]
  shares: [1]
modes:
  data: miniimagenet
  models: [resnet50]
embeddings:
  data: miniimagenet
entropy:
  data: miniimagenet
  classifier: resnet50
filesize:
  data: miniimagenet
segmentation:
  <<: &transfer
    data: voc2012
    pretraining: {data: miniimagenet}
    levels: [100]
  models: [resnet50]
detection:
  <<: *transfer
  models: [resnet50]
attention: *transfer
perception:
  data: miniimagenet
fidelity:
  data: cifar10
  photos: imagenette
  top_images: 200
robustness:
  data: imagenette
  prefix: ILSVRC2012_val_
  images: 0
  conflicts: cue-conflict
budget:
  data: imagenette
compression:
  data: miniimagenet
shapes:
  data: cifar10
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
