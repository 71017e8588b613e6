/* The rows of one symbol that a plan needs. A point that several readers share is evaluated once. Private to model/. */
#pragma once

#include "model/source.h"

/* One jet at some points, as one reader wants it. */
typedef struct Want {
    int count, jet;
    const Point *points;
    int *rows;                /* [count], in the supply */
    bool contiguous;          /* then the reader uses the supply's rows where they lie */
    double *values, *adjoint; /* otherwise these copies, [count][samples] */
    struct Want *next;
} Want;

typedef struct {
    Want *first, *last;
    Sites *sites;
    int site_count;
    size_t rows;
    double *values, *adjoint; /* [rows][samples] */
} Supply;

/* Keeps `points`. */
Want *supply_want(Arena *arena, Supply *supply, int count, const Point *points, int jet);

/* Finds the distinct points and their rows, once all wants are in. */
void supply_settle(Arena *arena, Supply *supply, const Domain *domain);

void supply_allocate(Arena *arena, Supply *supply, int capacity);

/* A want's values, [count][samples]. */
double *supply_read(const Supply *supply, const Want *want, int samples);

/* A reader adds its adjoint to the array that the first call gives, and then makes the second call. */
double *supply_open_adjoint(const Supply *supply, const Want *want, int samples);
void supply_close_adjoint(const Supply *supply, const Want *want, int samples);
