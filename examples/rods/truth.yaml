# What readings.csv was drawn from: 400 synthetic rods. The tutorial's run never sees this file.
domain: {x: [0, 0.5]}
fields: {k: {positive: true}, q: {}, T: {}}
equation: -dx(k * dx(T)) = q
unknown: T
boundary: {all: T = 20}
truth:
  k: {mean: log(15), std: 0.2, length: 0.15, transform: exp}
  q: {mean: 20000, std: 4000, length: 0.2}
groups:
  - synthetic: {snapshots: 400, sensors: {k: 7, q: 6, T: [0.125, 0.25, 0.375]}}
