# The paper's data on one card.
cifar10:
  data: cifar10
