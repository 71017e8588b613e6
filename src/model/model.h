/* A model turns noise into joint sample paths of all fields: sources for some, and physics for the others. */
#pragma once

#include "io/archive.h"
#include "model/source.h"
#include "nn/function.h"
#include "pde/mesh.h"
#include "problem/problem.h"

typedef struct {
    const Problem *problem;
    System system;   /* the problem's; the truth's has its parameters and functions put in */
    Physics physics; /* never PHYSICS_AUTO */
    Mesh mesh;       /* with PHYSICS_SOLVER */
    int noise_dim;   /* rows of noise that a sample needs: train.noise_dim, then those of the fixed fine detail */
    Weights *weights;
    Source **sources; /* [symbol]; NULL for axes and laws, and for a field that is solved for or induced */
    Function **laws;  /* [symbol] */
    Expr *induced;    /* [symbol]: the expression that gives an induced field, or NO_EXPR */
    Archive *design;  /* all that was derived from the data to build the sources */
    Array late;       /* [generators][weights]: late generators, oldest first, for the paper's protocol; may be empty */
} Model;

/* A model with starting weights, for a problem whose settings are all resolved. It keeps `design`. */
Status model_create(Arena *arena, const Problem *problem, Archive *design, Model **model, Error *error);

/* The synthetic truth, as a model without weights whose fields are exact at the synthetic sensors. */
Status model_create_truth(Arena *arena, const Problem *problem, Model **model, Error *error);

/* Writes the resolved run file, the design, the weights and the late generators. Collective. */
Status model_write(const Model *model, Context *context, const char *path);

/* Reads what model_write() wrote; no other file is needed. Collective. */
Status model_read(Arena *arena, Context *context, const char *path, Model **model);
