kernel: placement.comp
groups: 96
args:
  hashes: {type: u32, count: 98304}
