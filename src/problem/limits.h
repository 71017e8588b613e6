/* The sizes past which input is refused. docs/run-file.md lists them. */
#pragma once

enum {
    MAX_RUN_FILE_BYTES = 4 << 20,
    MAX_SYMBOLS = 256, /* axes, fields, parameters and functions together */
    MAX_NAME_BYTES = 64,
    MAX_GROUPS = 256,
    MAX_SENSORS = 20000,        /* of one group */
    MAX_TRAINED_SENSORS = 8192, /* likewise, in `train`, which forms their covariance */
    MAX_SNAPSHOTS = 1000000000,
    MAX_MESH_NODES = 1025 * 1025, /* over all axes */
    MAX_WIDTH = 4096,
    MAX_DEPTH = 32,
    MAX_NOISE_DIM = 4096,
    MAX_BATCH = 1 << 20,
    MAX_STEPS = 1000000000,
    MAX_SAMPLE_POINTS = 1025 * 1025,
};
