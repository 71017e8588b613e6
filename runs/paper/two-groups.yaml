# Section 5.4: case 4 of section 5.3, and a second group of snapshots from one sensor of u.
domain: {x: [-1, 1]}
fields: {k: {positive: true}, f: {}, u: {}}
equation: -0.1 * dx(k * dx(u)) = f
unknown: u
boundary: {all: u = 0}
truth:
  seed: 0
  k: {mean: sin(1.5 * pi * (x + 1)) / 5, std: 0.4, length: 0.70710678, kernel: se, transform: exp}
  f: {mean: 0.5, std: 0.15, length: 0.70710678}
groups:
  - synthetic: {snapshots: 1000, sensors: {k: 13, f: 13, u: 2}}
  - synthetic: {snapshots: 1000, sensors: {u: [0]}}
