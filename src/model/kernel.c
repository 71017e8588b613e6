#include "model/kernel.h"

#include <math.h>

#include "base/numeric.h"

/* The correlation as a function of q = (r / length)^2, and its first two derivatives by q. Where one is infinite at
 * q = 0 it is given as 0, the mean of its two sides. */
static void profile(KernelKind kind, double q, double out[3]) {
    if (kind == KERNEL_SE) {
        const double e = exp(-q / 2);
        out[0] = e, out[1] = -e / 2, out[2] = e / 4;
        return;
    }
    const double nu = kind - KERNEL_MATERN12 + 0.5, r = sqrt(2 * nu * q), e = r < 600 ? exp(-r) : 0;
    const double inverse = r > 1e-9 ? 1 / r : 0;
    const double terms[][3] = {
        {1, inverse, (1 + r) * inverse * inverse * inverse},
        {1 + r, 1, inverse},
        {1 + r + r * r / 3, (1 + r) / 3, 1.0 / 3},
        {1 + r + r * r * (6 + r) / 15, (3 + r * (3 + r)) / 15, (1 + r) / 15},
    };
    const double *term = terms[kind - KERNEL_MATERN12];
    out[0] = term[0] * e, out[1] = -nu * term[1] * e, out[2] = nu * nu * term[2] * e;
}

static void add_term(KernelKind kind, const double *length, double share, Point point, Point centre,
                     const JetTable *table, size_t stride, double *jets) {
    double q = 0, slope[MAX_AXES], curve[MAX_AXES], phi[3];
    for (int a = 0; a < MAX_AXES; a++) {
        const double distance = point.x[a] - centre.x[a];
        curve[a] = length[a] > 0 ? 2 / square(length[a]) : 0;
        slope[a] = curve[a] * distance;
        q += slope[a] * distance / 2;
    }
    if (q > 80 && kind == KERNEL_SE)
        return; /* below rounding, as most of a short kernel is */
    profile(kind, q, phi);
    jets[0] += share * phi[0];
    for (int j = 1; j < table->count; j++) {
        int by[2];
        const int order = jet_arguments(table->jet[j], by);
        const double second = phi[2] * slope[by[0]] * slope[by[1]] + (by[0] == by[1] ? phi[1] * curve[by[0]] : 0);
        jets[j * stride] += share * (order == 1 ? phi[1] * slope[by[0]] : second);
    }
}

void kernel_jets(const Kernel *kernel, Point point, Point centre, const JetTable *table, size_t stride, double *jets) {
    for (int j = 0; j < table->count; j++)
        jets[j * stride] = 0;
    add_term(kernel->kind, kernel->length, 1 - kernel->nugget, point, centre, table, stride, jets);
    if (kernel->nugget > 0)
        add_term(KERNEL_SE, kernel->nugget_length, kernel->nugget, point, centre, table, stride, jets);
}

double kernel_value(const Kernel *kernel, Point a, Point b) {
    static const JetTable value_only = {.count = 1};
    double value = 0;
    kernel_jets(kernel, a, b, &value_only, 1, &value);
    return value;
}
