/* Counter-based random numbers (Philox). A number depends on what it is for, never on the rank or on earlier draws. */
#pragma once

#include <stdint.h>

/* Saved runs depend on these values: add new ones at the end. */
typedef enum {
    PURPOSE_WEIGHTS,
    PURPOSE_CRITIC_WEIGHTS,
    PURPOSE_NOISE,
    PURPOSE_ROWS,
    PURPOSE_PAIRING,
    PURPOSE_BLEND,
    PURPOSE_SENSOR_NOISE,
    PURPOSE_TRUTH,
    PURPOSE_TRUTH_SENSOR_NOISE,
    PURPOSE_CALIBRATION,
    PURPOSE_SAMPLE,
    PURPOSE_MEASURE,
    PURPOSE_RESIDUAL_NOISE,
} Purpose;

typedef struct {
    uint32_t seed, step;
    uint16_t iteration, group;
    Purpose purpose;
} Stream;

/* Four random words: block `block` of item `index`. */
void random_words(Stream stream, uint64_t index, uint32_t block, uint32_t words[4]);

/* Uniform in (0, 1), from the first word of that block. */
double random_uniform(Stream stream, uint64_t index, uint32_t block);

/* Fills `order` with a random permutation of 0 .. count - 1. Different `block`s give independent ones. */
void random_permutation(Stream stream, uint32_t block, int count, int *order);
