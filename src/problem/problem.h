/* The problem that a run file describes. */
#pragma once

#include "expr/expr.h"
#include "parallel/context.h"
#include "problem/settings.h"

enum { NO_SYMBOL = -1 };

/* Residuals, each zero where its condition holds; NO_EXPR where none is given. */
typedef struct {
    Expr equation;
    Expr boundary[MAX_SIDES];
} System;

typedef enum { KERNEL_SE, KERNEL_MATERN12, KERNEL_MATERN32, KERNEL_MATERN52, KERNEL_MATERN72, KERNEL_COUNT } KernelKind;

/* What a symbol really is, in a synthetic experiment. Only synthetic data and the measures of a result may read it. */
typedef struct {
    Expr value;  /* NO_EXPR if not given. In a random field's, its own symbol stands for the unit Gaussian process */
    bool random; /* otherwise `value` holds only the coordinates and, for a function, its arguments */
    KernelKind kernel;
    double length[MAX_AXES];
} Truth;

/* The columns of a snapshot, in ascending order of symbol. */
typedef struct {
    int count;
    int *symbol;
    Point *point;
} Sensors;

typedef struct DataSpec DataSpec; /* where a group's readings lie, and how they are written */

typedef struct {
    const DataSpec *data; /* NULL for a synthetic group, which has the next two */
    int snapshots;
    Sensors synthetic;
    double weight;
    int critic_width;     /* train.critic_width unless the group gives its own */
    bool *independent;    /* [symbol] */
    double *sensor_noise; /* [symbol]: standard deviation, or 0 */
    System system;        /* the problem's, with this experiment's own conditions and given fields put in */
} Group;

typedef struct {
    const char *path; /* of the run file, for messages */
    Domain domain;
    int symbol_count;
    Symbol *symbols; /* axes, fields, parameters, functions */
    unsigned *sides; /* [symbol]: for a field found only in boundary conditions, a bit for each such side; else 0 */
    Graph *graph;
    System system;
    int unknown;  /* NO_SYMBOL without an equation */
    Truth *truth; /* [symbol], or NULL if the run file has none */
    int truth_seed;
    int mesh[MAX_AXES]; /* the solver's nodes per axis; 0 until a default is chosen */
    int group_count;
    Group *groups;
    TrainSettings train;
    FitSettings fit;
} Problem;

/* Reads and validates a run file, after applying each "key=value" of `overrides`. Collective. */
Status problem_load(Arena *arena, Context *context, const char *path, const char *const *overrides, int override_count,
                    Problem **problem);

/* The same from text. `path` names it in messages and anchors relative paths. No file is opened. */
Status problem_parse(Arena *arena, const char *text, const char *path, const char *const *overrides, int override_count,
                     Problem **problem, Error *error);

/* A run file with every setting at its present value, and absolute paths. Parsing it gives the same problem. */
const char *problem_to_yaml(Arena *arena, const Problem *problem);

/* The first key, with both values, in which two problems differ, or NULL. Keys that may change when a run goes on
 * (train.steps, train.checkpoint_every, train.time_limit) and the places of data files do not count. */
const char *problem_difference(Arena *arena, const Problem *before, const Problem *now);

/* The symbol of that name, or NO_SYMBOL. */
int problem_symbol(const Problem *problem, const char *name);

/* Whether `symbol` is a function with the unknown among its arguments. */
bool problem_is_law(const Problem *problem, int symbol);

/* Whether a boundary condition alone sets the unknown at `point` to a value that is the same in every snapshot. */
bool problem_fixes(const Problem *problem, Point point);
