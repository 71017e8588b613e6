#include "model/kernel.h"

#include <math.h>

#include "base/numeric.h"
#include "kernels/isa.h"
#include "kernels/vector.h"

enum { CHUNK = 128 };

/* Past this exponent a correlation is below rounding, and is given as 0 so that no product with it is subnormal. */
static const double NEGLIGIBLE = 60;

/* A Matern correlation is exp(-r) times a polynomial in r = sqrt(2 nu q), and its first two derivatives by q are the
 * same times (-nu)^order. These are the coefficients of r^0 to r^3, and then of r^-1 to r^-3. */
static const double MATERN[][3][7] = {
    {{1}, {0, 0, 0, 0, 1}, {0, 0, 0, 0, 0, 1, 1}},
    {{1, 1}, {1}, {0, 0, 0, 0, 1}},
    {{1, 1, 1.0 / 3}, {1.0 / 3, 1.0 / 3}, {1.0 / 3}},
    {{1, 1, 6.0 / 15, 1.0 / 15}, {3.0 / 15, 3.0 / 15, 1.0 / 15}, {1.0 / 15, 1.0 / 15}},
};

/* `share` of the correlation as a function of q = (distance / length)^2, and its derivatives by q below `orders`. Where
 * one is infinite at q = 0 it is given as 0, the mean of its two sides. */
VECTORISED static void profile(KernelKind kind, double share, int count, const double *q, int orders,
                               double phi[3][CHUNK]) {
    const double nu = kind == KERNEL_SE ? 0.5 : kind - KERNEL_MATERN12 + 0.5;
    double r[CHUNK], decay[CHUNK];
    if (kind == KERNEL_SE)
        vector_affine(count, 0.5, 0, q, r);
    else
        for (int i = 0; i < count; i++)
            r[i] = sqrt(2 * nu * q[i]);
    for (int i = 0; i < count; i++)
        r[i] = r[i] > NEGLIGIBLE ? NEGLIGIBLE : r[i];
    vector_affine(count, -1, 0, r, decay);
    vector_exp(count, decay, decay);
    for (int order = 0; order < orders; order++, share *= -nu) {
        const double *c = kind == KERNEL_SE ? MATERN[0][0] : MATERN[kind - KERNEL_MATERN12][order];
        double *out = phi[order];
        for (int i = 0; i < count; i++)
            out[i] = c[0] + r[i] * (c[1] + r[i] * (c[2] + r[i] * c[3]));
        for (int i = 0; c[0] == 0 && i < count; i++) {
            const double inverse = r[i] > 1e-9 ? 1 / r[i] : 0;
            out[i] = inverse * (c[4] + inverse * (c[5] + inverse * c[6]));
        }
        for (int i = 0; i < count; i++)
            out[i] *= r[i] < NEGLIGIBLE ? share * decay[i] : 0;
    }
}

VECTORISED static void add_term(KernelKind kind, const double *length, double share, Point point, int count,
                                const Point *centres, const JetTable *table, size_t stride, double *jets) {
    double q[CHUNK], slope[MAX_AXES][CHUNK], curve[MAX_AXES], phi[3][CHUNK];
    for (int a = 0; a < MAX_AXES; a++)
        curve[a] = length[a] > 0 ? 2 / square(length[a]) : 0;
    for (int i = 0; i < count; i++) {
        q[i] = 0;
        for (int a = 0; a < MAX_AXES; a++) {
            const double distance = point.x[a] - centres[i].x[a];
            slope[a][i] = curve[a] * distance;
            q[i] += slope[a][i] * distance / 2;
        }
    }
    profile(kind, share, count, q, table->count > 1 ? 3 : 1, phi);
    vector_add(count, 1, phi[0], jets);
    for (int j = 1; j < table->count; j++) {
        int by[2];
        const int order = jet_arguments(table->jet[j], by);
        const double bend = order == 2 && by[0] == by[1] ? curve[by[0]] : 0;
        for (int i = 0; i < count; i++)
            jets[j * stride + i] += order == 1 ? phi[1][i] * slope[by[0]][i]
                                               : phi[2][i] * slope[by[0]][i] * slope[by[1]][i] + phi[1][i] * bend;
    }
}

void kernel_jets(const Kernel *kernel, Point point, int count, const Point *centres, const JetTable *table,
                 size_t stride, double *jets) {
    for (int first = 0; first < count; first += CHUNK) {
        const int some = min_int(CHUNK, count - first);
        for (int j = 0; j < table->count; j++)
            vector_fill(some, 0, jets + j * stride + first);
        add_term(kernel->kind, kernel->length, 1 - kernel->nugget, point, some, centres + first, table, stride,
                 jets + first);
        if (kernel->nugget > 0)
            add_term(KERNEL_SE, kernel->nugget_length, kernel->nugget, point, some, centres + first, table, stride,
                     jets + first);
    }
}

void kernel_values(const Kernel *kernel, Point point, int count, const Point *centres, double *values) {
    static const JetTable value_only = {.count = 1};
    kernel_jets(kernel, point, count, centres, &value_only, 0, values);
}
