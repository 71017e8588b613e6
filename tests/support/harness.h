/* What every test program shares. Its main() starts MPI, runs the tests and reduces the verdict over ranks. */
#pragma once

#include <check.h>

#include "base/arena.h"
#include "parallel/context.h"

/* Each test program defines this, and adds its tests to `tests`. */
void add_tests(TCase *tests);

/* Fresh for each test: an arena, and a silent context over all ranks. */
extern Arena *arena;
extern Context *context;

/* A path in a folder that all ranks share and that is removed after the test. */
const char *scratch_path(const char *name);

/* Writes `text` to scratch_path(name) and returns that path. Collective. */
const char *scratch_file(const char *name, const char *text);

/* `count` standard normal numbers that depend on `seed` alone. */
double *normal_numbers(int seed, size_t count);

/* Fails the test, with the context's message, unless `call` returns STATUS_OK. */
#define ASSERT_OK(call) ck_assert_msg((call) == STATUS_OK, "%s", context->error.text)
