/* Reading a small run's data as training does, for the tests of each form of data. */
#pragma once

#include "data/dataset.h"

typedef struct {
    const Dataset *dataset;
    double *values; /* [rows][sensors], gathered from the ranks' shares */
} Readings;

/* Reads the first group of the run file `text`, whose paths start in the scratch folder. Collective. */
Status readings_load(const char *text, Readings *readings);

/* Fails the test unless those readings are expected[count], where NaN matches NaN. */
void assert_readings(const char *text, const double *expected, size_t count);

/* Fails the test unless they are refused as bad input, with `cause` in the message. */
void assert_unreadable(const char *text, const char *cause);
