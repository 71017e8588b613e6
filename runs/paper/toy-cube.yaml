# Section 3: the uniform distribution on a cube in ten dimensions, as ten sensors of one field. The length is so
# short that their readings are independent, and the transform makes each uniform on [-1, 1].
domain: {x: [-1, 1]}
fields: {f: {}}
truth:
  seed: 0
  f: {mean: 0, std: 1, length: 0.04, transform: erf(f / sqrt(2))}
groups:
  - synthetic: {snapshots: 10000, sensors: {f: 10}}
