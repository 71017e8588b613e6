# pigan fit: an aquifer's conductivity k(x, y), in m/s, from heads read to 2 mm at 16 wells. Between two rivers, the
# heads are read once at rest and once while a well pumps. One core sample measures k itself.
domain: {x: [0, 250], y: [0, 200]}
fields: {head: {}, source: {}}
functions:
  k: {of: [x, y], positive: true}
equation: -dx(k * dx(head)) - dy(k * dy(head)) = source
unknown: head
boundary: {xmin: head = 400.5, xmax: head = 399.5, ymin: dy(head) = 0, ymax: dy(head) = 0}
mesh: 41
truth:
  k: 1e-4 * exp(0.8 * sin(x / 50) * cos(y / 70) + 0.4 * y / 200)
groups:
  - given: {source: 0}
    sensor_noise: {head: 0.002, k: 5e-6}
    synthetic:
      sensors:
        k: [[125, 100]]
        head: &wells
          [[30, 25], [40, 80], [25, 130], [45, 175], [95, 30], [85, 70], [100, 125], [90, 180],
           [150, 20], [165, 75], [155, 135], [145, 170], [215, 35], [205, 85], [220, 120], [210, 180]]
  - given: {source: -1e-7 * exp(-((x - 125)^2 + (y - 100)^2) / (2 * 15^2))}
    sensor_noise: {head: 0.002}
    synthetic: {sensors: {head: *wells}}
