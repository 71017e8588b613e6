#include "stats/halton.h"

#include <math.h>
#include <stdbool.h>

#include "base/numeric.h"
#include "kernels/isa.h"
#include "kernels/noise.h"

/* Later dimensions get pseudo-random noise: their bases are too large to be of use. */
enum { HALTON_DIMENSIONS = 256, TABLE_SIZE = 128 };

/* The radical inverse of index i is low[i % span] + high[i / span], where span is a power of the base. */
typedef struct {
    int span;
    double *low, *high;
} Axis;

struct Halton {
    int dimension;
    Stream stream;
    Axis axes[HALTON_DIMENSIONS];
};

static int next_prime(int number) {
    for (;;) {
        bool prime = true;
        number++;
        for (int divisor = 2; divisor * divisor <= number; divisor++)
            prime = prime && number % divisor != 0;
        if (prime)
            return number;
    }
}

/* Adds to table[count] the permuted digits of each index, at the place values below `*unit`, which it moves on. */
static void add_digits(int base, Stream stream, int count, int *order, double *unit, double *table) {
    for (int place = 1; place < count; place *= base) {
        *unit /= base;
        random_permutation(stream, (uint32_t)-ilogb(*unit), base, order);
        for (int i = 0; i < count; i++)
            table[i] += *unit * order[i / place % base];
    }
}

static Axis axis_create(Arena *arena, int base, int total, Stream stream) {
    Axis axis = {.span = base};
    while (axis.span < TABLE_SIZE)
        axis.span *= base;
    const int spans = total / axis.span + 1;
    axis.low = NEW(arena, double, axis.span);
    axis.high = NEW(arena, double, spans);
    int *order = NEW(arena, int, base);
    double unit = 1;
    add_digits(base, stream, axis.span, order, &unit, axis.low);
    add_digits(base, stream, spans, order, &unit, axis.high);
    for (int i = 0; i < spans; i++)
        axis.high[i] += unit * random_uniform(stream, (uint64_t)i, 0);
    return axis;
}

Halton *halton_create(Arena *arena, int dimension, int total, Stream stream) {
    Halton *halton = NEW(arena, Halton, 1);
    halton->dimension = dimension;
    halton->stream = stream;
    for (int d = 0, base = 2; d < min_int(dimension, HALTON_DIMENSIONS); d++, base = next_prime(base)) {
        stream.iteration = (uint16_t)(d + 1);
        halton->axes[d] = axis_create(arena, base, total, stream);
    }
    return halton;
}

/* Acklam's rational approximations to the normal quantile, with a relative error of about 1e-9. */
static const double TAIL = 0.02425;

static double tail_quantile(double p) {
    const double q = sqrt(-2 * log(fmax(p, 1e-16)));
    const double above =
        ((((-7.784894002430293e-3 * q - 3.223964580411365e-1) * q - 2.400758277161838) * q - 2.549732539343734) * q +
         4.374664141464968) *
            q +
        2.938163982698783;
    return above /
           ((((7.784695709041462e-3 * q + 3.224671290700398e-1) * q + 2.445134137142996) * q + 3.754408661907416) * q +
            1);
}

VECTORISED static void central_quantiles(int count, const double *p, double *z) {
    static const double above[] = {-39.69683028665376, 220.9460984245205,  -275.9285104469687,
                                   138.3577518672690,  -30.66479806614716, 2.506628277459239};
    static const double below[] = {-54.47609879822406, 161.5858368580409,  -155.6989798598866,
                                   66.80131188771972,  -13.28068155288572, 1};
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const double q = p[i] - 0.5;
        double numerator = 0, denominator = 0;
        for (int k = 0; k < COUNT_OF(above); k++) {
            numerator = numerator * q * q + above[k];
            denominator = denominator * q * q + below[k];
        }
        z[i] = q * numerator / denominator;
    }
}

static void axis_normal(const Axis *axis, int first, int count, double *noise) {
    for (int done = 0; done < count;) {
        const int start = (first + done) % axis->span;
        const int run = min_int(min_int(count - done, axis->span - start), TABLE_SIZE);
        double p[TABLE_SIZE];
        for (int i = 0; i < run; i++)
            p[i] = axis->low[start + i] + axis->high[(first + done) / axis->span];
        central_quantiles(run, p, noise + done);
        for (int i = 0; i < run; i++)
            if (fabs(p[i] - 0.5) > 0.5 - TAIL)
                noise[done + i] = p[i] < 0.5 ? tail_quantile(p[i]) : -tail_quantile(1 - p[i]);
        done += run;
    }
}

void halton_normal(const Halton *halton, int first, int count, double *noise) {
    const int quasi = min_int(halton->dimension, HALTON_DIMENSIONS);
    for (int d = 0; d < quasi; d++)
        axis_normal(&halton->axes[d], first, count, noise + (size_t)d * count);
    noise_normal(halton->stream, first, count, halton->dimension - quasi, noise + (size_t)quasi * count);
}
