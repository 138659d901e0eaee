# Real data on two cores. CIFAR-10 is small enough to run in full.
cifar10:
  data: cifar10
