# Section 5.1.2, case 2: a process that is zero at both ends, so that its snapshots lie in a subspace.
domain: {x: [-1, 1]}
fields: {f: {}}
truth:
  seed: 0
  f: {mean: 0, std: 1 - x^2, length: 0.2}
groups:
  - synthetic: {snapshots: 10000, sensors: {f: 11}}
