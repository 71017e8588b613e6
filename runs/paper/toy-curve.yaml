# Section 3: a distribution on a curve in ten dimensions, as ten sensors of one field. The length is so long that one
# number decides the whole field, and erf makes it uniform. The paper does not give its curve, so this one is ours.
domain: {x: [-1, 1]}
fields: {f: {}}
truth:
  seed: 0
  f: {mean: 0, std: 1, length: 1e4, transform: sin(2.5 * erf(f / sqrt(2)) + 5 * x)}
groups:
  - synthetic: {snapshots: 10000, sensors: {f: 10}}
