/* Kernels for fields that few sensors read, chosen by the likelihood of all readings under simulation. */
#include <math.h>

#include "base/numeric.h"
#include "calibrate/features.h"
#include "kernels/dense.h"
#include "kernels/vector.h"

/* Minus twice the Gaussian log-likelihood of the features. The ridge that whitening adds to the data's covariance,
 * which makes it the identity, is added to the model's too. */
static double group_cost(const Study *study, Arena *arena, const Model *model, int group) {
    const Observation *observation = &study->observations[group];
    const size_t n = observation->features;
    double *covariance = NEW(arena, double, n *n), *identity = NEW(arena, double, n *n);
    if (simulate_features(study, model, group, NEW(arena, double, n), covariance) != STATUS_OK)
        return INFINITY;
    vector_add(n * n, -1, observation->target, covariance);
    for (size_t i = 0; i < n * n; i += n + 1)
        covariance[i] += identity[i] = 1;
    return study->evidence[group].summary->rows * gaussian_cost((int)n, covariance, (int)n, identity);
}

/* The linear part follows a field's own sensors under any kernel, so their likelihood is counted apart. */
static double cost_of(Study *study, int symbol) {
    Arena *scratch = arena_child(study->arena);
    const Draft *draft = &study->drafts[symbol];
    draft_modes(study, scratch, symbol);
    draft_noise(study, scratch);
    Model *model = NULL;
    double cost = trial_model(study, scratch, PHYSICS_SOLVER, &model) == STATUS_OK
                      ? likelihood_cost(draft->likelihood, &draft->kernel, draft->amplitude)
                      : INFINITY;
    for (int g = 0; g < study->problem.group_count && isfinite(cost); g++)
        if (sensors_of(study->evidence[g].sensors, study->problem.unknown).count > 0)
            cost += group_cost(study, scratch, model, g);
    arena_destroy(scratch);
    return cost;
}

typedef struct {
    Kernel kernel;
    double amplitude, cost;
} Choice;

static bool try_choice(Study *study, int symbol, Choice *best, Choice choice) {
    study->drafts[symbol].kernel = choice.kernel;
    study->drafts[symbol].amplitude = choice.amplitude;
    choice.cost = cost_of(study, symbol);
    if (!(choice.cost < best->cost - 1))
        return false;
    *best = choice;
    return true;
}

/* Multiplies the lengths, or the amplitude, by `factor` or by its inverse for as long as that helps. */
static void slide(Study *study, int symbol, Choice *best, bool lengths, double factor) {
    enum { MOST_MOVES = 6 };
    for (int turn = 0, moves = 0; turn < 2 && moves == 0; turn++, factor = 1 / factor)
        for (; moves < MOST_MOVES; moves++) {
            Choice next = *best;
            next.amplitude *= lengths ? 1 : factor;
            for (int a = 0; a < MAX_AXES && lengths; a++)
                next.kernel.length[a] *= factor;
            if (!try_choice(study, symbol, best, next))
                break;
        }
}

static void search_symbol(Study *study, int symbol) {
    static const KernelKind kinds[] = {KERNEL_SE, KERNEL_MATERN52, KERNEL_MATERN32};
    Draft *draft = &study->drafts[symbol];
    const bool extended = study->problem.domain.dimension > 1 || !study->problem.sides[symbol];
    Choice best = {draft->kernel, draft->amplitude, cost_of(study, symbol)};
    for (int k = 0; k < (extended ? COUNT_OF(kinds) : 1); k++) {
        Choice own = best;
        own.cost = INFINITY;
        own.kernel.kind = kinds[k];
        own.kernel.nugget *= own.kernel.nugget_length[0] + own.kernel.nugget_length[1] == 0;
        try_choice(study, symbol, &own, own);
        for (int level = 1; level <= 3; level++) {
            if (!draft->varied)
                slide(study, symbol, &own, false, exp2(ldexp(2, -level)));
            if (extended)
                slide(study, symbol, &own, true, exp2(ldexp(1, -level)));
        }
        if (own.cost < best.cost - 10)
            best = own;
        else if (k > 0)
            break; /* rougher still would be worse still */
    }
    draft->kernel = best.kernel;
    draft->amplitude = best.amplitude;
    draft_modes(study, study->arena, symbol);
}

void search_kernels(Study *study) {
    const Problem *problem = &study->problem;
    for (int s = 0; s < problem->symbol_count; s++) {
        const Draft *draft = &study->drafts[s];
        const bool open = draft->hidden > 0.02 || !draft->varied;
        if (draft->random && s != problem->unknown && open && system_uses(problem, &problem->system, s))
            search_symbol(study, s);
    }
    draft_noise(study, study->arena);
}
