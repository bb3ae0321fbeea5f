kernel: local_sum.comp
global: 1024
args:
  inputs: {type: f32, count: 1024, fill: iota}
  outputs: {type: f32, count: 4}
  n: 1000
expect:
  outputs: {values: [32640, 98176, 163712, 204972], rtol: 1e-6}
