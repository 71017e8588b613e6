# Stochastic Darcy flow, forward: from snapshots of a random conductivity on a 9 x 9 grid, learn the head everywhere.
domain: {x: [0, 1], y: [0, 1]}
fields: {k: {positive: true}, u: {}}
equation: -dx(k * dx(u)) - dy(k * dy(u)) = 1
unknown: u
boundary: {all: u = 0}
truth:
  k: {std: 0.5, length: 0.3, transform: exp}
groups:
  - synthetic: {snapshots: 4000, sensors: {k: 9}}
