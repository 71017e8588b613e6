# The forward problem of Yang, Zhang and Karniadakis: from 1,000 snapshots of a random conductivity k at 13 sensors
# and a random forcing f at 21, learn the distribution of k, f and the solution u everywhere.
domain: {x: [-1, 1]}
fields: {k: {positive: true}, f: {}, u: {}}
equation: -0.1 * dx(k * dx(u)) = f
unknown: u
boundary: {all: u = 0}

# The snapshots are drawn from this truth, and the result is measured against it. For readings of your own, leave it
# out and write `data: sensors.h5` in place of `synthetic`.
truth:
  seed: 0
  k: {mean: sin(1.5 * pi * (x + 1)) / 5, std: 0.4, length: 0.7071, kernel: se, transform: exp}
  f: {mean: 0.5, std: 0.15, length: 0.1414}
groups:
  - synthetic: {snapshots: 1000, sensors: {k: 13, f: 21, u: 2}}
    independent: [k, f]
