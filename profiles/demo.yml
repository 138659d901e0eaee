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
  <<: &pretraining
    <<: &recipe
      size: 48
      epochs: 6
      batch_size: 16
      learning_rate: 0.003
      schedule: triangle
    levels: *levels
  models: [resnet10]
  shares: [0.4]
resolution:
  sizes: [16, 32]
  levels: [10]
  main_levels: [10]
  seeds: [0]
  epochs: 3
  batch_size: 16
caltech:
  <<: *recipe
  models: [resnet10]
  levels: [10, 100]
  shares: [1]
modes:
  <<: *recipe
  models: [resnet10]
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
segmentation:
  <<: &transfer
    pretraining: *pretraining
    levels: [100]
    stride: 16
    epochs: 15
    schedule: triangle
  models: [resnet10]
  size: 48
  crop: 48
  width: 32
  learning_rate: 0.003
detection:
  <<: &detector
    <<: *transfer
    size: 64
    longest: 0
    anchors: [16, 32]
    channels: 16
    width: 64
    regions: 32
    learning_rate: 0.02
  models: [resnet10]
attention:
  <<: *detector
  model: resnet10
perception:
fidelity:
  images: 240
  levels: [5, 20]
  seeds: [0]
  epochs: 5
  top_images: 3
  top_levels: [10, 30]
robustness:
  images: 6
  levels: [10]
  efforts: [primitive, best]
  models: [resnet18.a1_in1k]
  probe_images: 3
budget:
  level: 10
  seeds: [0]
  size: 32
  epochs: 4
  embedded: 5
compression:
  images: 2
  budgets: [100, 200, 400]
  precisions: [[7, 5], [4, 3]]
shapes:
  levels: [10, 30]
  seeds: [0]
  epochs: 5
strokes:
  points: [5, 20]
  seeds: [0]
  epochs: 8
  batch_size: 16
deepsvg:
  paths: 3
  commands: 32
  heads: [numbers]
  seeds: [0]
  width: 64
  epochs: 60
  full_ablation: false
  toy_epochs: 2
drawing:
  ensemble: [resnet18.a1_in1k]
  judges: [resnet50.a1_in1k]
  seeds: [0]
  steps: 40
  size: 96
  photographs: 3
similarity:
  dimensions: [1, 2, 3, 5]
  encoders: [facebook/dinov2-small]
  side: 32
  levels: [10]
  draws: 40
