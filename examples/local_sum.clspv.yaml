kernel: local_sum.spvasm
global: 1024
local: 256
args:
  input: {type: f32, count: 1024, fill: iota}
  output: {type: f32, count: 4}
  scratch: {type: f32, count: 256}
  n: 1000
expect:
  output: {values: [32640, 98176, 163712, 204972], rtol: 1e-6}
