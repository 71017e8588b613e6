/* How long and how boldly to train. */
#include <math.h>

#include "calibrate/calibrate.h"
#include "calibrate/study.h"
#include "model/solved.h"

/* The generators start as the Gaussian fields that fit the data best. If the readings look Gaussian too, little is left
 * to learn, and large steps only scatter what the sensors barely see. */
typedef enum { LOOKS_GAUSSIAN, LOOKS_UNKNOWN, LOOKS_SKEWED } Looks;

static Looks looks_of(const Study *study) {
    const Problem *problem = &study->problem;
    for (int g = 0; g < problem->group_count; g++)
        if (study->evidence[g].summary->skewed > 2.5)
            return LOOKS_SKEWED;
    for (int s = 0; s < problem->symbol_count && study->witnesses > 0; s++)
        if ((study->drafts[s].random && study->drafts[s].sensed.count == 0) || problem_is_law(problem, s))
            return LOOKS_UNKNOWN;
    return LOOKS_GAUSSIAN;
}

static int default_steps(const Study *study, Looks looks) {
    static const int usual[] = {3000, 6000, 10000}, induced_line[] = {16000, 24000, 32000};
    const Problem *problem = &study->problem;
    const bool induced = problem->train.physics == PHYSICS_INDUCED;
    if (problem->train.generator == GENERATOR_POINTWISE)
        return 20000;
    if (induced && problem->domain.dimension == 1)
        return induced_line[looks];
    const int steps = usual[looks] + (induced ? 3000 : 0);
    if (!study->solvable || study->witnesses == 0)
        return steps;
    /* On a large mesh, as many as the solver gives in a minute or two. */
    const Mesh mesh = mesh_of(&problem->domain, problem->mesh);
    return (int)fmin(steps, 100 * ceil(fmax(2e6 * steps / solved_flops(&mesh), 1000) / 100));
}

/* The unknown's sensors barely see some of the modes that lie between a field's own, and would fill them with amplified
 * sampling noise. So those get a prior about their start, as tight as the kernel is trustworthy, on the scale of the
 * moment term, which is a chi-square per snapshot. */
static void restrain_hidden_modes(Study *study, Looks looks) {
    double rows = 0;
    for (int g = 0; g < study->problem.group_count; g++)
        rows += study->evidence[g].summary->rows / study->problem.group_count;
    const double doubt = looks == LOOKS_GAUSSIAN ? 0.1 : 0.3;
    for (int s = 0; s < study->problem.symbol_count; s++)
        study->drafts[s].blueprint.stiffness = 1 / (rows * doubt * doubt);
}

static void resolve_count(const Archive *derived, const char *name, int *setting) {
    *setting = *setting ? *setting : (int)archive_number(derived, name, 0);
}

void calibration_resolve(const Archive *derived, Problem *problem) {
    TrainSettings *train = &problem->train;
    resolve_count(derived, "derived/noise_dim", &train->noise_dim);
    resolve_count(derived, "derived/width", &train->width);
    resolve_count(derived, "derived/steps", &train->steps);
    resolve_count(derived, "derived/mesh_x", &problem->mesh[0]);
    resolve_count(derived, "derived/mesh_y", &problem->mesh[1]);
    const double rate = archive_number(derived, "derived/rate", 0);
    train->rate = train->rate > 0 ? train->rate : rate;
    train->critic_rate = train->critic_rate > 0 ? train->critic_rate : rate;
}

void settle_settings(Study *study) {
    Problem *problem = &study->problem;
    const Looks looks = looks_of(study);
    const bool pointwise = problem->train.generator == GENERATOR_POINTWISE;
    archive_put_number(study->derived, "derived/noise_dim", problem->train.noise_dim);
    archive_put_number(study->derived, "derived/width", default_width(problem->train.generator));
    archive_put_number(study->derived, "derived/steps", default_steps(study, looks));
    archive_put_number(study->derived, "derived/rate", looks == LOOKS_GAUSSIAN || pointwise ? 1e-3 : 3e-3);
    /* With nothing to add to such a start, a critic would mostly teach the record's own outliers. */
    const bool settled = looks == LOOKS_GAUSSIAN && study->witnesses == 0 && !pointwise;
    archive_put_number(study->derived, "derived/critic_say", settled ? 0.25 : 1);
    archive_put_number(study->derived, "derived/mesh_x", problem->mesh[0]);
    archive_put_number(study->derived, "derived/mesh_y", problem->mesh[1]);
    calibration_resolve(study->derived, problem);
    restrain_hidden_modes(study, looks);
}
