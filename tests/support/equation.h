/* A solver for an equation written as text, with inputs made from expressions. */
#pragma once

#include "pde/solver.h"

/* The symbols are the fields u, k, f and b, the parameter a and the law d(x, u). */
typedef struct {
    const char *domain, *equation, *boundary;
} Equation;

#define INTERVAL "{x: [0, 1.5]}"
#define RECTANGLE "{x: [0, 1.5], y: [-0.5, 0.5]}"

typedef struct {
    Problem *problem;
    Mesh mesh;
    Weights *weights; /* the law's, made unequal to a constant */
    Solver *solver;
    int samples, input_count;
    const SolverInput *places;
    double **inputs, *u;
    bool *failed;
} Rig;

Problem *equation_problem(Equation equation);
Expr equation_parse(const Problem *problem, const char *text);

/* An expression in the coordinates, at one point. */
double equation_value(const Problem *problem, Expr expr, Point point);

/* What rig_create() gives the input `symbol` in the first sample. Sample s has it times 1 + s / 10. */
Expr rig_input(const Problem *problem, int symbol);

/* The second axis gets fewer nodes than the first if `nodes` is positive, and more if it is negative. */
Rig rig_create(Problem *problem, int nodes, int samples, Precision precision);

/* Returns the number of failed samples. */
int rig_solve(Rig *rig);
