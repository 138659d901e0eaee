# Minutes, on pictures that come with scikit-image. It proves that everything runs, and supports no claim.
cifar10:
  data: demo
  seeds: [0, 1]
  epochs: 5
  batch_size: 32
