#include "problem/keys.h"

#include <limits.h>
#include <math.h>

#include "problem/limits.h"

/* clang-format off */
#define COUNT(from, to) .kind = KEY_COUNT, .low = (from), .high = (to)
#define NUMBER(from, to) .kind = KEY_NUMBER, .low = (from), .high = (to)
#define WORD(list) .kind = KEY_WORD, .words = (list)
#define FLAG .kind = KEY_FLAG
#define SEED COUNT(0, INT_MAX)
#define ROW(place, key, type, member, value, traits, text) \
    {.section = (place), .name = (key), .offset = offsetof(type, member), value, .flags = (traits), .help = (text)}
#define OTHER(place, key, form, traits, text) \
    {.section = (place), .name = (key), .words = (form), .flags = (traits), .help = (text)}
#define TRAIN(member, value, traits, text) \
    {.section = "train", .name = #member, .offset = offsetof(TrainSettings, member), value, .flags = (traits), .help = (text)}
#define FIT(member, value, traits, text) \
    {.section = "fit", .name = #member, .offset = offsetof(FitSettings, member), value, .flags = (traits), .help = (text)}

const Key KEYS[] = {
    OTHER("", "format", "1", KEY_MAY_CHANGE, "The version of the run-file format."),
    OTHER("", "domain", "mapping", KEY_REQUIRED, "The interval or rectangle."),
    OTHER("", "fields", "name to mapping", KEY_REQUIRED, "The fields, which differ from snapshot to snapshot."),
    OTHER("", "parameters", "name to number", 0, "Unknown constants, with their starting values."),
    OTHER("", "functions", "name to mapping", 0, "Unknown functions that are the same in every snapshot."),
    OTHER("", "equation", "`left = right`", 0, "The differential equation. Leave it out to learn the fields alone."),
    OTHER("", "unknown", "field", 0, "The field that the equation determines."),
    OTHER("", "boundary", "mapping", 0, "The boundary conditions."),
    OTHER("", "mesh", "count, or one per axis, or `auto`", 0, "The solver's nodes per axis. `auto` suits the sensors."),
    OTHER("", "truth", "name to expression or mapping", 0, "What each field, parameter and function really is, in a synthetic experiment. `truth.seed` (default 0) seeds the data. `truth.mesh` gives the nodes per axis on which the unknown is solved: by default `mesh`, or 257 in 1-D and 33 in 2-D, and more for short lengths."),
    OTHER("", "groups", "list", KEY_REQUIRED, "Sets of snapshots. Each has one critic in `train`, and is one experiment in `fit`."),
    OTHER("", "train", "mapping", 0, "Settings of `pigan train`."),
    OTHER("", "fit", "mapping", 0, "Settings of `pigan fit`."),

    OTHER("domain", "x", "`[low, high]`", KEY_REQUIRED, "The first axis."),
    OTHER("domain", "y", "`[low, high]`", 0, "The second axis of a rectangle."),

    ROW("fields.NAME", "positive", Symbol, positive, FLAG, 0, "The field is above zero everywhere. For the unknown, this only checks the readings."),

    OTHER("functions.NAME", "of", "list of names", KEY_REQUIRED, "The arguments: any of the coordinates and the unknown."),
    ROW("functions.NAME", "positive", Symbol, positive, FLAG, 0, "The function is above zero everywhere."),
    ROW("functions.NAME", "start", Symbol, start, NUMBER(-INFINITY, INFINITY), KEY_OPTIONAL, "The constant from which the function starts."),

    OTHER("boundary", "all", "`left = right`", 0, "The condition on each side that has none of its own."),
    OTHER("boundary", "xmin", "`left = right`", 0, "The condition at the low end of x."),
    OTHER("boundary", "xmax", "`left = right`", 0, "The condition at the high end of x."),
    OTHER("boundary", "ymin", "`left = right`", 0, "The condition at the low end of y."),
    OTHER("boundary", "ymax", "`left = right`", 0, "The condition at the high end of y."),

    OTHER("truth.NAME", "mean", "expression in the coordinates", 0, "The Gaussian process's mean; 0 if left out."),
    OTHER("truth.NAME", "std", "expression in the coordinates", KEY_REQUIRED, "Its standard deviation."),
    OTHER("truth.NAME", "length", "number, or one per axis", KEY_REQUIRED, "Its correlation length."),
    ROW("truth.NAME", "kernel", Truth, kernel, WORD("se|matern12|matern32|matern52|matern72"), 0, "Its kernel. `se` is exp(-r^2 / (2 length^2))."),
    OTHER("truth.NAME", "transform", "function name or expression", 0, "What makes the field from the process: `exp`, or an expression in the coordinates and the field's name, such as `(x^2 - 1) * f`."),

    OTHER("groups.N", "data", "path", KEY_MAY_CHANGE, "The readings: `file.h5`, `file.h5:/group` or a text table."),
    OTHER("groups.N", "sensors", "path", KEY_MAY_CHANGE, "The sensors table, when `data` is a text table."),
    OTHER("groups.N", "datasets", "field to mapping", KEY_MAY_CHANGE, "Where each field lies in an HDF5 file that has its own names."),
    ROW("groups.N", "rows", GroupKeys, data.rows, WORD("auto|snapshots|sensors"), KEY_OPTIONAL, "What the first axis of the HDF5 arrays counts, as `h5dump` shows them. Needed only where the shapes leave it open."),
    ROW("groups.N", "decimal", GroupKeys, data.decimal, WORD("auto|point|comma"), KEY_OPTIONAL, "The decimal mark of the text tables. Needed only where the numbers leave it open."),
    ROW("groups.N", "fill_value", GroupKeys, data.fill_value, NUMBER(-INFINITY, INFINITY), KEY_OPTIONAL, "A number that stands for a missing reading, such as -9999."),
    OTHER("groups.N", "synthetic", "mapping", 0, "Snapshots drawn from `truth`, in place of `data`."),
    ROW("groups.N", "weight", GroupKeys, group.weight, NUMBER(0, INFINITY), KEY_ABOVE, "The group's weight in the generator's loss, or in the misfit."),
    ROW("groups.N", "critic_width", GroupKeys, group.critic_width, COUNT(1, MAX_WIDTH), KEY_OPTIONAL, "This group's own `train.critic_width`."),
    OTHER("groups.N", "independent", "list of fields", 0, "Fields whose snapshots are re-paired in each step."),
    OTHER("groups.N", "sensor_noise", "field to number", 0, "The standard deviation of the sensors' own error."),
    OTHER("groups.N", "equation", "`left = right`", 0, "For `fit`: this experiment's own equation."),
    OTHER("groups.N", "boundary", "mapping", 0, "For `fit`: this experiment's own conditions, with the keys of `boundary`."),
    OTHER("groups.N", "given", "field to expression", 0, "For `fit`: fields that are known in this experiment, such as its forcing."),

    OTHER("groups.N.datasets.NAME", "values", "HDF5 path", KEY_REQUIRED, "The readings."),
    OTHER("groups.N.datasets.NAME", "x", "HDF5 path", KEY_REQUIRED, "The sensors' places, or their x alone."),
    OTHER("groups.N.datasets.NAME", "y", "HDF5 path", 0, "The sensors' y, where it is a dataset of its own."),

    ROW("groups.N.synthetic", "snapshots", Group, snapshots, COUNT(1, MAX_SNAPSHOTS), 0, "The number of snapshots; 1 if left out."),
    OTHER("groups.N.synthetic", "sensors", "field to count, grid or list", KEY_REQUIRED, "A count per axis, `{grid: [nx, ny]}` or a list of places."),

    TRAIN(recipe, WORD("fast|paper"), 0, "Supplies the defaults of the other `train` keys."),
    TRAIN(physics, WORD("auto|induced|solver|none"), 0, "`induced` differentiates networks for the unknown; `solver` solves for it; `none` ignores the equation."),
    TRAIN(generator, WORD("separable|pointwise"), 0, "Coefficients from the noise times a basis in space, or one network on place and noise."),
    TRAIN(loss, WORD("wgan-gp|vanilla"), 0, "The adversarial loss."),
    TRAIN(precision, WORD("fp32|bf16|fp64|auto"), 0, "The arithmetic of the networks. `auto` is `bf16` where that is faster, and otherwise `fp32`."),
    TRAIN(steps, COUNT(1, MAX_STEPS), KEY_AUTO | KEY_MAY_CHANGE, "Generator steps."),
    TRAIN(batch, COUNT(1, MAX_BATCH), KEY_AUTO, "Snapshots in a batch, over all ranks."),
    TRAIN(noise_dim, COUNT(1, MAX_NOISE_DIM), KEY_AUTO, "The dimension of the noise."),
    TRAIN(seed, SEED, 0, "Seeds the weights and the training. It does not change synthetic data."),
    TRAIN(width, COUNT(1, MAX_WIDTH), KEY_AUTO, "The width of the generators' hidden layers."),
    TRAIN(depth, COUNT(1, MAX_DEPTH), 0, "The number of the generators' hidden layers."),
    TRAIN(critic_width, COUNT(1, MAX_WIDTH), 0, "The width of the critics' hidden layers."),
    TRAIN(critic_depth, COUNT(1, MAX_DEPTH), 0, "The number of the critics' hidden layers."),
    TRAIN(critic_activation, WORD("tanh|leaky-relu"), 0, "The critics' activation."),
    TRAIN(critic_steps, COUNT(1, 1000), 0, "Critic updates for each generator step."),
    TRAIN(share_fakes, FLAG, 0, "The last critic update follows the generator's and reuses its fakes."),
    TRAIN(penalty, NUMBER(0, INFINITY), 0, "The coefficient of the gradient penalty."),
    TRAIN(rate, NUMBER(0, INFINITY), KEY_ABOVE | KEY_AUTO, "The generators' learning rate."),
    TRAIN(critic_rate, NUMBER(0, INFINITY), KEY_ABOVE | KEY_AUTO, "The critics' learning rate."),
    TRAIN(beta1, NUMBER(0, 1), KEY_BELOW, "Adam's decay of the first moment."),
    TRAIN(beta2, NUMBER(0, 1), KEY_BELOW, "Adam's decay of the second moment."),
    TRAIN(decay, WORD("none|cosine"), 0, "The schedule of the learning rates."),
    TRAIN(average, NUMBER(0, 1), 0, "The model is the weights' exponential average over this share of the steps; 0 for none."),
    TRAIN(antithetic, FLAG, 0, "Draw the noise in opposite pairs."),
    TRAIN(whiten, FLAG, 0, "Take the generators' scales and the critics' whitening from the data."),
    TRAIN(links, FLAG, 0, "Build `positive` and fixed boundary values into the generators."),
    TRAIN(moment_weight, NUMBER(0, INFINITY), 0, "The weight of the mismatch of means and covariances."),
    TRAIN(residual_weight, NUMBER(0, INFINITY), 0, "The weight of the equation's residual, where `induced` needs one."),
    TRAIN(validation, NUMBER(0, 1), KEY_BELOW, "The share of each group's rows, at its end, that training does not see."),
    TRAIN(checkpoint_every, NUMBER(0, INFINITY), KEY_MAY_CHANGE, "Seconds between checkpoints."),
    TRAIN(time_limit, NUMBER(0, INFINITY), KEY_MAY_CHANGE, "Seconds before which the run stops with a checkpoint; 0 for no limit."),

    FIT(method, WORD("pcl|penalty"), 0, "`pcl` solves the equation at each iterate; `penalty` penalises its residual."),
    FIT(optimiser, WORD("auto|lbfgs|gauss-newton"), 0, "`auto` takes Gauss-Newton where the unknowns are few."),
    FIT(iterations, COUNT(1, MAX_STEPS), KEY_AUTO, "The most iterations."),
    FIT(penalty_weight, NUMBER(0, INFINITY), KEY_ABOVE, "The weight of the residual under `penalty`."),
    FIT(width, COUNT(1, MAX_WIDTH), 0, "The width of the networks of `functions`, in `train` too."),
    FIT(depth, COUNT(1, MAX_DEPTH), 0, "The number of their hidden layers."),
    FIT(seed, SEED, 0, "Seeds their starting weights."),
    {0},
};
/* clang-format on */

FitSettings fit_defaults(void) {
    return (FitSettings){.penalty_weight = 1e-4, .width = 20, .depth = 2};
}
