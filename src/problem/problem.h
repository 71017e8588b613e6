/* The problem that a run file describes. */
#pragma once

#include "expr/expr.h"
#include "io/decimal.h"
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

typedef enum { ROWS_AUTO, ROWS_SNAPSHOTS, ROWS_SENSORS } Orientation;

/* HDF5 paths; axis[1] is NULL where axis[0] holds all coordinates, and `values` where the symbol is not sensed. */
typedef struct {
    const char *values, *axis[MAX_AXES];
} DatasetNames;

/* Where a group's readings lie, and how they are written. Paths are absolute. */
typedef struct {
    const char *path;
    const char *sensors;    /* the sensors table of a text table; NULL for HDF5, which has the next three */
    const char *inside;     /* the HDF5 group */
    DatasetNames *datasets; /* [symbol], or NULL for the standard names */
    Orientation rows;
    Decimal decimal;
    double fill_value; /* NaN for none */
} DataSpec;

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
    int truth_mesh[MAX_AXES]; /* on which the truth is solved */
    int mesh[MAX_AXES];       /* the solver's nodes per axis; 0 until a default is chosen */
    int group_count;
    Group *groups;
    TrainSettings train;
    FitSettings fit;
    Expr dirichlet[MAX_SIDES];   /* the unknown's value, on each side whose condition gives it outright; or NO_EXPR */
    const struct Node *document; /* the run file, for writing it again */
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
 * (train.steps, train.checkpoint_every, train.time_limit) and the places of data files do not count, and an
 * `auto` in `now` matches any value. */
const char *problem_difference(Arena *arena, const Problem *before, const Problem *now);

/* Gives `mesh` and each `train` setting that is `auto` the value that it has in `resolved`. */
void problem_adopt_resolved(Arena *arena, const Problem *resolved, Problem *problem);

/* The symbol of that name, or NO_SYMBOL. */
int problem_symbol(const Problem *problem, const char *name);

/* Whether `symbol` is a function with the unknown among its arguments. */
bool problem_is_law(const Problem *problem, int symbol);

/* Whether a boundary condition alone sets the unknown at `point` to a value that is the same in every snapshot. */
bool problem_fixes(const Problem *problem, Point point);

/* Whether `symbol` occurs in the equation or in a condition. */
bool system_uses(const Problem *problem, const System *system, int symbol);

/* "xmin", "xmax", "ymin" or "ymax". */
const char *side_name(int side);

/* Bad input unless `name` is free, and fit to name a field in the files that are written. */
Status problem_check_name(const Problem *problem, const char *name, Error *error);

/* The names of the symbols whose kinds have their bits (1 << kind) in `kinds`, as "k, f, u". */
const char *problem_names(Arena *arena, const Problem *problem, unsigned kinds);

/* Whether `symbol` has a value at each place: a field, or a function of the coordinates alone. */
bool problem_is_spatial(const Problem *problem, int symbol);

/* Whether `point` is on one of the sides where `symbol` lives; always so unless it is a boundary field. */
bool problem_lives_at(const Problem *problem, int symbol, Point point);

/* The points of the grid with nodes[a] on axis a or, for a boundary field, of that grid on each of its sides. Returns
 * their number. */
int problem_grid(Arena *arena, const Problem *problem, int symbol, const int nodes[MAX_AXES], Point **points);

/* Moves `point` onto any side that it is within rounding of. Bad input if it is outside the domain or, unless `symbol`
 * is NO_SYMBOL, where that does not live. The caller puts the file and the place before the message. */
Status problem_place_sensor(const Problem *problem, int symbol, Point *point, Error *error);

/* The columns that read `symbol`. */
Range sensors_of(const Sensors *sensors, int symbol);

/* Bad input if a group's `independent` would falsify snapshots taken at `sensors`. */
Status problem_check_pairing(const Problem *problem, int group, const Sensors *sensors, Error *error);

/* Bad input if a group has its own equation, conditions or given fields, which only `fit` and `synth` can use. */
Status problem_require_one_system(const Problem *problem, Error *error);
