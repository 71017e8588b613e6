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
    Source **sources;     /* [symbol]; NULL for axes and laws; a field that is solved for or induced may have none */
    Function **laws;      /* [symbol] */
    Expr *induced;        /* [symbol]: the expression that gives an induced field, or NO_EXPR */
    Archive *design;      /* all that was derived from the data to build the sources */
    size_t *first_weight; /* [symbol + 1]: where each symbol's weights start */
    unsigned pinned;      /* a bit for each side on which the unknown's source meets the condition by construction */
    Array late; /* [generators][weights]: late generators, oldest first, for the paper's protocol; may be empty */
    Precision precision; /* of the generators */
} Model;

/* A model with no sources yet. It has a mesh if nodes[0] > 0. */
Model *model_empty(Arena *arena, const Problem *problem, Physics physics, const int nodes[MAX_AXES]);

/* A model with starting weights, for a problem whose settings are all resolved. It keeps `design`. */
Status model_create(Arena *arena, const Problem *problem, Archive *design, Model **model, Error *error);

/* The same, but in bf16 if the run asks for it. Other models use fp32 then, and so give the same paths anywhere. */
Status model_create_trainee(Arena *arena, const Problem *problem, Archive *design, Model **model, Error *error);

/* The synthetic truth, as a model without weights whose fields are exact at the synthetic sensors. */
Status model_create_truth(Arena *arena, const Problem *problem, Model **created, Error *error);

/* Makes a truth solve one experiment's `system`, with all that is not random put in. */
void model_truth_system(Model *model, const System *system);

/* A model that shares these sources and weights but uses them under other physics. With PHYSICS_NONE, each field that
 * has a source is that source. */
Model *model_view(Arena *arena, const Model *model, Physics physics);

/* Whether the source of `symbol` gives its logarithm. */
bool model_links_exp(const Problem *problem, int symbol);

/* Writes the resolved run file, the design, the weights and the late generators. Collective. */
Status model_write(const Model *model, Context *context, const char *path);

/* Reads what model_write() wrote; no other file is needed. Collective. */
Status model_read(Arena *arena, Context *context, const char *path, Model **model);
