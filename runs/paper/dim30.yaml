# Section 5.2.2: the forward problem with a forcing that needs 30 modes for 99% of its variance.
domain: {x: [-1, 1]}
fields: {k: {positive: true}, f: {}, u: {}}
equation: -0.1 * dx(k * dx(u)) = f
unknown: u
boundary: {all: u = 0}
truth:
  seed: 0
  k: {mean: sin(1.5 * pi * (x + 1)) / 5, std: 0.4, length: 0.70710678, kernel: se, transform: exp}
  f: {mean: 0.5, std: 0.15, length: 0.05656854}
groups:
  - synthetic: {snapshots: 10000, sensors: {k: 13, f: 41, u: 2}}
    independent: [k, f]
