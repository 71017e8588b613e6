# pigan fit: two diffusivities that depend on the solution, -div(diag(d1(u), d2(u)) grad u) = h, each as a network.
# One experiment drives the flow along x and the other along y, which tells the two apart.
domain: {x: [0, 1], y: [0, 1]}
fields: {u: {}, h: {}}
functions:
  d1: {of: [u], positive: true}
  d2: {of: [u], positive: true}
equation: -dx(d1 * dx(u)) - dy(d2 * dy(u)) = h
unknown: u
mesh: 41
truth:
  d1: 0.1 + u^2
  d2: 0.2 + 0.1 * cos(4 * u)
groups:
  - boundary: {all: u = x}
    given: {h: 2 * sin(2 * pi * y)}
    synthetic: {sensors: {u: 11}}
  - boundary: {all: u = y}
    given: {h: 2 * sin(2 * pi * x)}
    synthetic: {sensors: {u: 11}}
