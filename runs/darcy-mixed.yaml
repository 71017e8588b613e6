# Stochastic Darcy flow, mixed: the conductivity is read at only 3 x 3 places, and heads on a 9 x 9 grid give the rest.
domain: {x: [0, 1], y: [0, 1]}
fields: {k: {positive: true}, u: {}}
equation: -dx(k * dx(u)) - dy(k * dy(u)) = 1
unknown: u
boundary: {all: u = 0}
truth:
  k: {std: 0.5, length: 0.3, transform: exp}
groups:
  - synthetic: {snapshots: 4000, sensors: {k: 3, u: 9}}
