# Section 5.2.2 with half the forcing's correlation length and twice its sensors: about 60 modes.
domain: {x: [-1, 1]}
fields: {k: {positive: true}, f: {}, u: {}}
equation: -0.1 * dx(k * dx(u)) = f
unknown: u
boundary: {all: u = 0}
truth:
  seed: 0
  k: {mean: sin(1.5 * pi * (x + 1)) / 5, std: 0.4, length: 0.70710678, kernel: se, transform: exp}
  f: {mean: 0.5, std: 0.15, length: 0.02828427}
groups:
  - synthetic: {snapshots: 10000, sensors: {k: 13, f: 81, u: 2}}
    independent: [k, f]
