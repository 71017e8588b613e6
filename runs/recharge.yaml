# One aquifer under random recharge, in metres and seconds. Its conductivity is the same in every snapshot, so it is a
# function and not a field; the heads determine it, with no sensor of its own.
domain: {x: [0, 250]}
fields: {r: {}, h: {}}
functions: {k: {of: [x], positive: true}}
equation: -dx(k * dx(h)) = r
unknown: h
boundary: {xmin: h = 400.3, xmax: h = 399.7}
truth:
  r: {mean: 1e-8, std: 4e-9, length: 60}
  k: 1e-4 * exp(0.5 * sin(x / 50))
groups:
  - synthetic: {snapshots: 2000, sensors: {r: 9, h: 11}}
