# Section 5.1: a Gaussian process, learnt with no equation. experiments.txt varies its length, sensors and snapshots.
domain: {x: [-1, 1]}
fields: {f: {}}
truth:
  seed: 0
  f: {mean: 0, std: 1, length: 0.2}
groups:
  - synthetic: {snapshots: 1000, sensors: {f: 11}}
