# The kernel is wrong on purpose.
kernel: tile_sum.comp
groups: 1
args:
  numbers: {count: 128, fill: 1}
  total: {count: 1}
expect:
  total: [128]
