# The paper's data and recipes.
cifar10:
  data: cifar10
  efforts: [primitive]
  levels: [10, 30, 50, 100]
  mode: 0
  epochs: 10
  batch_size: 256
  learning_rate: 0.001
