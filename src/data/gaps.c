#include "data/gaps.h"

#include <math.h>
#include <stdbool.h>

#include "kernels/vector.h"

enum { MOST_FILLED = 128 };

/* With m for the missing and o for the others, the fill is -inverse(P_mm) P_mo y_o. */
struct Filler {
    int size, count;
    const double *precision;
    int *missing;   /* [count] */
    double *factor; /* [count][count]: Cholesky's of P_mm, with its diagonal inverted */
    double *work;
};

Filler *filler_create(Arena *arena, int size, const double *precision) {
    Filler *filler = NEW(arena, Filler, 1);
    *filler = (Filler){size,
                       0,
                       precision,
                       NEW(arena, int, size),
                       NEW(arena, double, (size_t)MOST_FILLED *MOST_FILLED),
                       NEW(arena, double, MOST_FILLED)};
    return filler;
}

/* These systems are mostly too small to repay a call to LAPACK. */
static void factorise(const Filler *filler) {
    const int m = filler->count;
    for (int i = 0; i < m; i++) {
        double *row = filler->factor + (size_t)i * m;
        for (int j = 0; j <= i; j++) {
            const double *other = filler->factor + (size_t)j * m;
            double sum = filler->precision[(size_t)filler->missing[i] * filler->size + filler->missing[j]];
            for (int k = 0; k < j; k++)
                sum -= row[k] * other[k];
            row[j] = j < i ? sum * other[j] : 1 / sqrt(sum);
        }
    }
}

static void solve(const Filler *filler, double *x) {
    const int m = filler->count;
    const double *factor = filler->factor;
    for (int i = 0; i < m; i++) {
        for (int k = 0; k < i; k++)
            x[i] -= factor[i * m + k] * x[k];
        x[i] *= factor[i * m + i];
    }
    for (int i = m - 1; i >= 0; i--) {
        x[i] *= factor[i * m + i];
        for (int k = 0; k < i; k++)
            x[k] -= factor[i * m + k] * x[i];
    }
}

/* Takes up a pattern, and says whether it has gaps to solve for. Neighbouring rows often share theirs. */
static bool prepare(Filler *filler, const double *pattern) {
    int count = 0;
    bool same = true;
    for (int c = 0; c < filler->size; c++)
        if (isnan(pattern[c])) {
            same &= filler->missing[count] == c;
            filler->missing[count++] = c;
        }
    same &= count == filler->count;
    filler->count = count;
    const bool solved = filler->precision && count > 0 && count <= MOST_FILLED;
    if (solved && !same)
        factorise(filler);
    return solved;
}

static void clear_missing(const Filler *filler, double *values) {
    for (int i = 0; i < filler->count; i++)
        values[filler->missing[i]] = 0;
}

void filler_fill(Filler *filler, const double *pattern, double *values, double *spread) {
    const size_t size = filler->size;
    const bool solved = prepare(filler, pattern);
    clear_missing(filler, values);
    if (!solved)
        return;
    for (int i = 0; i < filler->count; i++)
        filler->work[i] = -vector_dot(size, filler->precision + filler->missing[i] * size, values);
    solve(filler, filler->work);
    for (int i = 0; i < filler->count; i++)
        values[filler->missing[i]] = filler->work[i];
    for (int i = 0; spread && i < filler->count; i++) {
        vector_fill(filler->count, 0, filler->work);
        filler->work[i] = 1;
        solve(filler, filler->work);
        for (int j = 0; j < filler->count; j++)
            spread[filler->missing[i] * size + filler->missing[j]] += filler->work[j];
    }
}

void filler_backward(Filler *filler, const double *pattern, double *adjoint) {
    const size_t size = filler->size;
    if (prepare(filler, pattern)) {
        for (int i = 0; i < filler->count; i++)
            filler->work[i] = adjoint[filler->missing[i]];
        solve(filler, filler->work);
        for (int i = 0; i < filler->count; i++)
            vector_add(size, -filler->work[i], filler->precision + filler->missing[i] * size, adjoint);
    }
    clear_missing(filler, adjoint);
}
