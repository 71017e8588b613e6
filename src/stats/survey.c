#include "stats/survey.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/dense.h"
#include "kernels/isa.h"
#include "kernels/product.h"
#include "kernels/vector.h"

enum { POWERS = 4 };

typedef struct {
    int first;      /* row */
    int kept, *row; /* the rows of its covariance matrix */
    size_t squares; /* where that matrix lies among the sums */
} Part;

struct PathSums {
    Panels panels;
    Part *parts;
    int rows;
    const double *origin;
    size_t *crosses; /* [a][b]: where the products of two panels lie among the sums; 0 for none */
    double *gathered;
    size_t size;
    double *sums; /* good paths, failed paths, powers[rows][POWERS], then the matrices and products */
};

enum { GOOD, FAILED, FIRST_POWER };

static void keep_rows(Arena *arena, const Panel *panel, Part *part) {
    const int last = panel->nodes[panel->dimension - 1], stride = last > SPECTRUM_NODES ? 2 : 1;
    part->row = NEW(arena, int, panel->count);
    for (int i = 0; i < panel->count; i++)
        if (i % last % stride == 0 && i / last % stride == 0)
            part->row[part->kept++] = part->first + i;
}

PathSums *path_sums_create(Arena *arena, Panels panels, const double *origin, int capacity, bool second_order) {
    PathSums *sums = NEW(arena, PathSums, 1);
    *sums = (PathSums){.panels = panels, .origin = origin, .parts = NEW(arena, Part, panels.count)};
    sums->crosses = NEW(arena, size_t, panels.count * panels.count);
    for (int p = 0; p < panels.count; p++) {
        sums->parts[p].first = sums->rows;
        sums->rows += panels.panel[p].count;
    }
    sums->size = FIRST_POWER + (size_t)POWERS * sums->rows;
    int widest = 0;
    for (int a = 0; a < panels.count && second_order; a++) {
        Part *part = &sums->parts[a];
        if (panels.panel[a].dimension > 0)
            keep_rows(arena, &panels.panel[a], part);
        part->squares = sums->size;
        sums->size += (size_t)part->kept * part->kept;
        widest = max_int(widest, part->kept);
        for (int b = a + 1; b < panels.count; b++) {
            if (panels.panel[a].joint && panels.panel[b].joint) {
                sums->crosses[a * panels.count + b] = sums->size;
                sums->size += panels.panel[a].count;
            }
        }
    }
    sums->gathered = NEW(arena, double, (size_t)2 * widest * capacity);
    sums->sums = NEW(arena, double, sums->size);
    return sums;
}

/* Moves x to the origin, and adds its powers. */
VECTORISED static void add_powers(int count, double origin, double *x, double *powers) {
    double first = 0, second = 0, third = 0, fourth = 0;
#pragma omp simd reduction(+ : first, second, third, fourth)
    for (int i = 0; i < count; i++) {
        const double moved = x[i] - origin, squared = moved * moved;
        x[i] = moved;
        first += moved;
        second += squared;
        third += squared * moved;
        fourth += squared * squared;
    }
    powers[0] += first;
    powers[1] += second;
    powers[2] += third;
    powers[3] += fourth;
}

static void add_squares(PathSums *sums, const Part *part, int samples, const double *values) {
    double *rows = sums->gathered, *columns = rows + (size_t)part->kept * samples;
    for (int i = 0; i < part->kept; i++)
        memcpy(rows + (size_t)i * samples, values + (size_t)part->row[i] * samples, samples * sizeof *rows);
    vector_transpose(part->kept, samples, rows, columns);
    product_double(ACCUMULATE, part->kept, part->kept, samples, rows, columns, sums->sums + part->squares);
}

void path_sums_add(PathSums *sums, int samples, double *values) {
    for (int s = 0; s < samples; s++) {
        const bool failed = isnan(values[s]);
        sums->sums[failed ? FAILED : GOOD]++;
        for (int row = 0; failed && row < sums->rows; row++)
            values[(size_t)row * samples + s] = sums->origin[row];
    }
    for (int row = 0; row < sums->rows; row++)
        add_powers(samples, sums->origin[row], values + (size_t)row * samples, sums->sums + FIRST_POWER + POWERS * row);
    for (int a = 0; a < sums->panels.count; a++) {
        add_squares(sums, &sums->parts[a], samples, values);
        for (int b = a + 1; b < sums->panels.count; b++) {
            const size_t cross = sums->crosses[a * sums->panels.count + b];
            for (int i = 0; cross && i < sums->panels.panel[a].count; i++)
                sums->sums[cross + i] += vector_dot(samples, values + (size_t)(sums->parts[a].first + i) * samples,
                                                    values + (size_t)(sums->parts[b].first + i) * samples);
        }
    }
}

/* The mean of a row's `power`th power, about the origin. */
static double moment(const PathSums *sums, int row, int power) {
    return sums->sums[FIRST_POWER + POWERS * row + power - 1] / sums->sums[GOOD];
}

static double covariance(const PathSums *sums, int a, int b, double product_sum) {
    const double n = sums->sums[GOOD];
    return (product_sum - n * moment(sums, a, 1) * moment(sums, b, 1)) / (n - 1);
}

double root_mean_square(int count, const double *values) {
    return sqrt(vector_dot(count, values, values) / count);
}

static double mean_scale(int points, const Profile *profile) {
    const double mean = root_mean_square(points, profile->mean), std = root_mean_square(points, profile->std);
    return mean < 0.1 * std ? std : mean;
}

static void find_moments(const PathSums *sums, int first, int points, Profile *profile) {
    double std_variance = 0;
    for (int i = 0; i < points; i++) {
        const int row = first + i;
        const double m = moment(sums, row, 1), second = moment(sums, row, 2), variance = second - m * m;
        const double fourth =
            moment(sums, row, 4) - 4 * m * moment(sums, row, 3) + 6 * m * m * second - 3 * square(m * m);
        profile->mean[i] = sums->origin[row] + m;
        /* Anything less is rounding, in a value that is not random. */
        const bool constant = variance <= square(1e-13 * profile->mean[i]) + 1e-12 * second;
        profile->std[i] = constant ? 0 : sqrt(covariance(sums, row, row, second * sums->sums[GOOD]));
        std_variance += constant ? 0 : (fourth - square(variance)) / (4 * variance);
    }
    const double std = root_mean_square(points, profile->std);
    profile->mean_noise = std / mean_scale(points, profile);
    profile->std_noise = sqrt(std_variance / points) / std;
}

static void find_spectrum(Arena *arena, const PathSums *sums, const Part *part, Profile *profile) {
    double *matrix = sums->sums + part->squares;
    for (int i = 0; i < part->kept; i++)
        for (int j = 0; j < part->kept; j++)
            matrix[i * part->kept + j] =
                covariance(sums, part->row[i], part->row[j], matrix[i * part->kept + j]) / part->kept;
    profile->modes = min_int(part->kept, SPECTRUM_MODES);
    profile->spectrum = NEW(arena, double, part->kept);
    dense_eigen(part->kept, matrix, profile->spectrum);
}

static bool varies(const Panel *panel, const Profile *profile, double typical, int point) {
    return !panel->fixed[point] && profile->std[point] > 1e-6 * typical;
}

static double find_correlation(const PathSums *sums, const Profile *profiles, int a, int b) {
    const size_t cross = sums->crosses[a * sums->panels.count + b];
    if (!cross)
        return NAN;
    const Panel *panels = sums->panels.panel;
    const double typical_a = root_mean_square(panels[a].count, profiles[a].std);
    const double typical_b = root_mean_square(panels[b].count, profiles[b].std);
    double total = 0;
    int used = 0;
    for (int i = 0; i < panels[a].count; i++) {
        if (varies(&panels[a], &profiles[a], typical_a, i) && varies(&panels[b], &profiles[b], typical_b, i)) {
            total += fabs(covariance(sums, sums->parts[a].first + i, sums->parts[b].first + i, sums->sums[cross + i])) /
                     (profiles[a].std[i] * profiles[b].std[i]);
            used++;
        }
    }
    return used ? total / used : NAN;
}

Survey path_sums_finish(PathSums *sums, Arena *arena, const Context *context) {
    context_sum(context, sums->sums, sums->size);
    const int count = sums->panels.count;
    const Survey survey = {
        .profiles = NEW(arena, Profile, count),
        .correlation = NEW(arena, double, count *count),
        .paths = (int)(sums->sums[GOOD] + sums->sums[FAILED]),
        .failed = (int)sums->sums[FAILED],
    };
    for (int p = 0; p < count; p++) {
        const int points = sums->panels.panel[p].count;
        survey.profiles[p] = (Profile){.mean = NEW(arena, double, points), .std = NEW(arena, double, points)};
        find_moments(sums, sums->parts[p].first, points, &survey.profiles[p]);
        find_spectrum(arena, sums, &sums->parts[p], &survey.profiles[p]);
    }
    for (int pair = 0; pair < count * count; pair++)
        survey.correlation[pair] = find_correlation(sums, survey.profiles, pair / count, pair % count);
    return survey;
}

static double relative_error(int count, const double *values, const double *truth, double scale) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += square(values[i] - truth[i]);
    return scale > 0 ? sqrt(sum / count) / scale : NAN;
}

double mean_error(int points, const Profile *profile, const Profile *truth) {
    return relative_error(points, profile->mean, truth->mean, mean_scale(points, truth));
}

double std_error(int points, const Profile *profile, const Profile *truth) {
    return relative_error(points, profile->std, truth->std, root_mean_square(points, truth->std));
}

double spectrum_error(const Profile *profile, const Profile *truth) {
    return relative_error(truth->modes, profile->spectrum, truth->spectrum,
                          root_mean_square(truth->modes, truth->spectrum));
}
