/* A random field's modes. Those that sensors pin down are learnt. The others keep the kernel's own distribution, so the
 * field has neither spurious freedom nor missing variance between its sensors. */
#include <math.h>

#include "base/numeric.h"
#include "calibrate/study.h"
#include "kernels/dense.h"
#include "kernels/product.h"
#include "kernels/vector.h"
#include "problem/limits.h"

enum { MOST_LEARNT = 256, MOST_SEEN = 768, MOST_HIDDEN = 512 };

static Places mode_grid(const Study *study, Arena *arena, int symbol) {
    const Problem *problem = &study->problem;
    const Draft *draft = &study->drafts[symbol];
    double cells = 0;
    for (int a = 0; a < problem->domain.dimension; a++)
        if (draft->kernel.length[a] > 0)
            cells = fmax(cells, 2 * (problem->domain.high[a] - problem->domain.low[a]) / draft->kernel.length[a]);
    const double count = problem->domain.dimension == 1 ? fmin(fmax(fmax(cells, 3.0 * draft->sensed.count), 257), 2049)
                                                        : square(floor(fmin(fmax(cells, 29), 65)));
    return places_of_symbol(arena, problem, symbol, (int)count);
}

/* Turns `count` modes from `first` on to their principal axes over all the places, writes the turn into
 * mix[modes][modes] from column `column` on, and keeps all but a tail of `negligible` variance. Returns how many. */
static int principal_axes(Arena *arena, const Modes *modes, size_t places, int first, int count, double negligible,
                          int column, double *mix, double *shares) {
    const double *values = modes->values + first * places;
    double *gram = NEW(arena, double, (size_t)count *count);
    product_double(TRANSPOSE_B, count, count, (int)places, values, values, gram);
    dense_eigen(count, gram, shares + column);
    vector_affine(count, 1.0 / (double)places, 0, shares + column, shares + column);
    int kept = count;
    while (kept > 0 && (negligible -= shares[column + kept - 1]) > 0)
        kept--;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < kept; j++)
            mix[(size_t)(first + i) * modes->basis.count + column + j] = gram[(size_t)j * count + i];
    return kept;
}

/* So that the noise which all fields' learnt modes take stays within its limit. */
static int most_learnt(const Problem *problem) {
    int fields = 0;
    for (int s = 0; s < problem->symbol_count; s++)
        fields += problem->symbols[s].kind == SYMBOL_FIELD;
    return min_int(MOST_LEARNT, MAX_NOISE_DIM / max_int(fields, 1));
}

void draft_modes(const Study *study, Arena *arena, int symbol) {
    Draft *draft = &study->drafts[symbol];
    Blueprint *blueprint = &draft->blueprint;
    if (!draft->random || draft->amplitude == 0)
        return;
    const Places grid = mode_grid(study, arena, symbol);
    const Modes modes = modes_create(arena, &draft->kernel, draft->sensed, 1e-7, grid, 1e-6,
                                     min_int(draft->sensed.count, MOST_SEEN) + MOST_HIDDEN);
    const size_t places = draft->sensed.count + grid.count, all = modes.basis.count;
    double *mix = NEW(arena, double, all *all), *shares = draft->shares = NEW(arena, double, all);
    const int seen = principal_axes(arena, &modes, places, 0, modes.seen, 2e-6, 0, mix, shares);
    const int hidden =
        principal_axes(arena, &modes, places, modes.seen, (int)all - modes.seen, 1e-4, seen, mix, shares);

    /* The hidden modes that are kept stand in for those that are not. */
    const double held = vector_sum(hidden, shares + seen) * (double)places / grid.count;
    const double boost = hidden > 0 ? sqrt(fmin(fmax(modes.hidden / held, 1), 2)) : 1;
    const size_t count = seen + hidden;
    for (size_t i = 0; i < all; i++)
        for (size_t j = 0; j < count; j++)
            mix[i * count + j] = mix[i * all + j] * draft->amplitude * (j < (size_t)seen ? 1 : boost);
    blueprint->modes = basis_mix(arena, &modes.basis, (int)count, mix);
    blueprint->local_from = seen;
    const bool helped = system_uses(&study->problem, &study->problem.system, symbol);
    blueprint->learnt = min_int(seen + (helped ? min_int(hidden, study->witnesses) : 0), most_learnt(&study->problem));

    draft->hidden = modes.hidden;
    draft->wanted = 0;
    for (double left = modes.hidden; left > 0.05 && draft->wanted < hidden; draft->wanted++)
        left -= shares[seen + draft->wanted];
}
