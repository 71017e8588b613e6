# The run that make.py repeats in JAX. Each line of expected.txt holds one step's generator and critic loss; the last
# three hold the final weights of the generators and of the two critics.
domain: {x: [-1, 1]}
fields: {k: {positive: true}, f: {}, u: {}}
equation: -0.1 * dx(k * dx(u)) = f
unknown: u
boundary: {all: u = 0}
groups:
  - {data: data0.csv, sensors: sensors0.csv, independent: [k, f], critic_width: 5}
  - {data: data1.csv, sensors: sensors1.csv, weight: 0.5, critic_width: 4}
train: {recipe: paper, seed: 3, steps: 10, batch: 7, noise_dim: 3, width: 6, depth: 2, critic_depth: 2,
        rate: 0.01, critic_rate: 0.01}
