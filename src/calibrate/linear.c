/* The noise that each field reads, and the linear map that gives its coefficients the data's covariance from the start.
 */
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "calibrate/study.h"
#include "kernels/dense.h"
#include "kernels/product.h"
#include "kernels/vector.h"

static const double LEAST_VARIANCE = 1e-6;

/* Fields that may depend on each other, and so share noise. Their learnt coefficients are numbered together. */
typedef struct {
    int size, noise;
    int *first; /* [symbol]: of its coefficients, or -1 */
    double *covariance, *shares;
    double *axes, *variances; /* of the covariance weighted by the shares */
} Block;

/* One group's view of a block: readings = modes * coefficients + error, all divided by the error's size. */
typedef struct {
    int count;
    double *modes, *covariance; /* [count][size], [count][count]; NaN for a pair that was never read together */
    double weight;
} View;

static View view_of(const Study *study, Arena *arena, const Block *block, const Evidence *evidence) {
    const Sensors *sensors = evidence->sensors;
    const Summary *summary = evidence->summary;
    const size_t size = block->size;
    int *column = NEW(arena, int, sensors->count);
    double *sharpness = NEW(arena, double, sensors->count), *doubt = NEW(arena, double, sensors->count);
    View view = {0, NEW(arena, double, sensors->count *size), .weight = summary->rows};
    for (int c = 0; c < sensors->count;) {
        const int symbol = sensors->symbol[c], count = (int)sensors_of(sensors, symbol).count;
        const Draft *draft = &study->drafts[symbol];
        const int all = draft->blueprint.modes.count, learnt = draft->blueprint.learnt;
        double *modes = NEW(arena, double, (size_t)count *all);
        blueprint_modes(&draft->blueprint, (Sites){count, sensors->point + c, 1U << JET_VALUE}, modes);
        for (const int end = c + count; c < end; c++, modes += all) {
            if (block->first[symbol] < 0 || summary->count[c] < 2)
                continue;
            const int i = view.count++;
            column[i] = c;
            /* Covariances from different rows contradict each other by about this much. */
            doubt[i] =
                draft->amplitude * (1e-7 * draft->amplitude + 2 * sqrt(count * evidence_mean_doubt(evidence, c)));
            sharpness[i] =
                1 / sqrt(doubt[i] + evidence->noise[c] + vector_dot(all - learnt, modes + learnt, modes + learnt));
            vector_affine(learnt, sharpness[i], 0, modes, view.modes + i * size + block->first[symbol]);
        }
    }
    view.covariance = NEW(arena, double, (size_t)view.count *view.count);
    for (int i = 0; i < view.count; i++)
        for (int j = 0; j < view.count; j++)
            view.covariance[(size_t)i * view.count + j] =
                sharpness[i] * sharpness[j] *
                (evidence_covariance(evidence, column[i], column[j]) + (i == j) * doubt[i]);
    return view;
}

/* gain[n][size] = modes inverse(I + modes' modes) = inverse(I + modes modes') modes, by the smaller system. */
static double *gain_of(Arena *arena, int n, int size, const double *modes) {
    const int order = min_int(n, size);
    double *system = NEW(arena, double, (size_t)order *order), *gain = COPY(arena, double, modes, (size_t)n *size);
    product_double(n < size ? TRANSPOSE_B : TRANSPOSE_A, order, order, max_int(n, size), modes, modes, system);
    dense_add_diagonal(order, 1, system);
    if (n < size) {
        dense_solve(n, system, size, gain);
        return gain;
    }
    double *transposed = NEW(arena, double, (size_t)n *size);
    vector_transpose(n, size, modes, transposed);
    dense_solve(size, system, n, transposed);
    vector_transpose(size, n, transposed, gain);
    return gain;
}

/* One step of expectation-maximisation, when the coefficients are `root` times unit normals: adds to `change` what the
 * readings add to those normals' second moment. */
static void expect(int size, const double *root, const View *view, double weight, double *change) {
    Arena *scratch = arena_create();
    const int n = view->count;
    double *modes = NEW(scratch, double, (size_t)n *size);
    double *covariance = COPY(scratch, double, view->covariance, (size_t)n *n);
    product_double(0, n, size, size, view->modes, root, modes);
    for (size_t i = 0; i < (size_t)n * n; i++)
        if (isnan(covariance[i]))
            covariance[i] = vector_dot(size, modes + i / n * size, modes + i % n * size);
    const double *gain = gain_of(scratch, n, size, modes);
    vector_affine((size_t)n * size, -1, 0, modes, modes);
    product_double(ACCUMULATE, n, size, n, covariance, gain, modes);
    vector_affine((size_t)n * size, weight, 0, modes, modes);
    product_double(TRANSPOSE_A | ACCUMULATE, size, size, n, gain, modes, change);
    arena_destroy(scratch);
}

/* root root' = covariance, with no variance below a floor. Gaps can leave it too indefinite for Cholesky's method. */
static void find_root(int size, const double *covariance, double *root) {
    const size_t bytes = (size_t)size * size * sizeof *root;
    dense_add_diagonal(size, LEAST_VARIANCE, memcpy(root, covariance, bytes));
    if (!dense_cholesky(size, root))
        dense_power(size, memcpy(root, covariance, bytes), LEAST_VARIANCE, 0.5);
}

static void estimate_covariance(const Study *study, Arena *arena, Block *block) {
    const int size = block->size, groups = study->problem.group_count;
    const size_t cells = (size_t)size * size;
    View *views = NEW(arena, View, groups);
    double total = 0;
    int seeing = 0;
    for (int g = 0; g < groups; g++) {
        views[g] = view_of(study, arena, block, &study->evidence[g]);
        total += views[g].count > 0 ? views[g].weight : 0;
        seeing += views[g].count > 0;
    }
    double *covariance = block->covariance = NEW(arena, double, cells), *root = NEW(arena, double, cells);
    block->axes = NEW(arena, double, cells), block->variances = NEW(arena, double, size);
    dense_add_diagonal(size, 1, covariance);
    for (int iteration = 0; iteration < (seeing > 1 ? 12 : 3 * seeing); iteration++) {
        find_root(size, covariance, root);
        vector_fill(cells, 0, covariance);
        dense_add_diagonal(size, 1, covariance);
        for (int g = 0; g < groups; g++)
            if (views[g].count > 0)
                expect(size, root, &views[g], views[g].weight / total, covariance);
        product_double(0, size, size, size, root, covariance, block->axes);
        product_double(TRANSPOSE_B, size, size, size, block->axes, root, covariance);
    }
    for (size_t i = 0; i < cells; i++)
        block->axes[i] = covariance[i] * sqrt(block->shares[i / size] * block->shares[i % size]);
    dense_eigen(size, block->axes, block->variances);
}

static bool stands_alone(const Problem *problem, int symbol) {
    for (int g = 0; g < problem->group_count; g++)
        if (problem->groups[g].independent[symbol])
            return true;
    return false;
}

/* A block for each independent field, if `apart`, and one for all the others. Returns their number. */
static int form_blocks(const Study *study, Arena *arena, bool apart, Block *blocks) {
    const int symbols = study->problem.symbol_count;
    int count = 0, shared = -1;
    for (int s = 0; s < symbols; s++) {
        const Draft *draft = &study->drafts[s];
        if (!draft->random || draft->blueprint.learnt == 0)
            continue;
        const bool alone = apart && stands_alone(&study->problem, s);
        if (!alone && shared < 0)
            shared = count;
        Block *block = &blocks[alone ? count : shared];
        if (block == &blocks[count]) {
            blocks[count++] = (Block){.first = NEW(arena, int, symbols)};
            memset(block->first, -1, symbols * sizeof(int));
        }
        block->first[s] = block->size;
        block->size += draft->blueprint.learnt;
        block->shares = arena_copy(arena, block->shares, block->first[s], block->size, sizeof(double));
        memcpy(block->shares + block->first[s], draft->shares, draft->blueprint.learnt * sizeof(double));
    }
    return count;
}

/* Each row of noise goes to the block that has the most variance still without any. */
static void share_noise(Block *blocks, int count, int rows) {
    for (; rows > 0 && count > 0; rows--) {
        Block *best = blocks;
        double most = -INFINITY;
        for (Block *block = blocks; block < blocks + count; block++) {
            const double need = block->noise == 0            ? INFINITY
                                : block->noise < block->size ? fmax(block->variances[block->noise], 0)
                                                             : block->size - block->noise - 1;
            if (need > most)
                best = block, most = need;
        }
        best->noise++;
    }
}

/* map[noise][size]: the symmetric root if there is noise enough, and otherwise the leading principal components. */
static double *linear_map(Arena *arena, const Block *block) {
    const size_t size = block->size;
    double *map =
        arena_copy(arena, block->covariance, size * size, max_int(block->noise, block->size) * size, sizeof(double));
    if (block->noise >= block->size)
        dense_power(block->size, map, LEAST_VARIANCE, 0.5);
    for (size_t i = 0; block->noise < block->size && i < block->noise * size; i++)
        map[i] = block->axes[i] * sqrt(fmax(block->variances[i / size], 0) / block->shares[i % size]);
    return map;
}

void draft_noise(Study *study, Arena *arena) {
    const int symbols = study->problem.symbol_count;
    Block *blocks = NEW(arena, Block, symbols);
    int count = form_blocks(study, arena, true, blocks), rows = 0;
    if (study->given_noise_dim > 0 && study->given_noise_dim < count)
        count = form_blocks(study, arena, false, blocks);
    for (int b = 0; b < count; b++) {
        estimate_covariance(study, arena, &blocks[b]);
        rows += blocks[b].size;
    }
    rows = study->problem.train.noise_dim = study->given_noise_dim > 0 ? study->given_noise_dim : max_int(rows, 1);
    share_noise(blocks, count, rows);

    int next = 0;
    for (const Block *block = blocks; block < blocks + count; next += block++->noise) {
        const double *map = linear_map(arena, block);
        for (int s = 0; s < symbols; s++) {
            Blueprint *blueprint = &study->drafts[s].blueprint;
            if (block->first[s] < 0)
                continue;
            double *linear = NEW(arena, double, (size_t)block->noise * blueprint->learnt);
            for (int row = 0; row < block->noise; row++)
                memcpy(linear + (size_t)row * blueprint->learnt, map + (size_t)row * block->size + block->first[s],
                       blueprint->learnt * sizeof *map);
            blueprint->noise_first = next, blueprint->noise_count = block->noise, blueprint->linear = linear;
        }
    }
    for (int s = 0; s < symbols; s++) {
        Blueprint *blueprint = &study->drafts[s].blueprint;
        blueprint->detail_first = rows;
        rows += blueprint->modes.count - blueprint->learnt;
    }
}
