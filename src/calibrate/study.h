/* The work in progress of a calibration. Private to calibrate/. */
#pragma once

#include "calibrate/likelihood.h"
#include "data/observation.h"
#include "model/blueprint.h"
#include "model/residuals.h"

/* A group's summary in the latent space of each column's symbol. */
typedef struct {
    const Sensors *sensors;
    const Summary *summary;
    double *mean, *variance; /* [size]: of the clean field; the variance is NaN for a column without two readings */
    double *noise;           /* [size]: the variance of the sensor's own error */
    double *unit;            /* [size]: latent units for one of the summary's, near the mean */
    bool *exponential;       /* [size]: the summary is of exp(latent) */
} Evidence;

/* What is known of one symbol. */
typedef struct {
    bool random; /* a field with a generator of its own */
    bool varied; /* and some sensor of it has two readings */
    Places sensed;
    double spacing; /* between neighbouring sensors, as a share of the domain */
    Kernel kernel;
    double amplitude; /* the latent field's standard deviation */
    Likelihood *likelihood;
    double hidden;  /* the share of its variance that its own sensors do not see */
    int wanted;     /* modes beyond those that hold nearly all of that share */
    double *shares; /* [blueprint.modes.count]: of its variance */
    Blueprint blueprint;
} Draft;

typedef struct {
    Arena *arena;
    Problem problem; /* a copy, whose settings are resolved as the study goes */
    int given_noise_dim;
    bool solvable;             /* the solver accepts the problem, and the physics is not `none` */
    int witnesses;             /* places where the unknown is sensed and not fixed */
    Evidence *evidence;        /* [group] */
    Observation *observations; /* [group] */
    Draft *drafts;             /* [symbol] */
    Archive *derived;
    int warning_count;
    Error *error;
} Study;

void study_warn(Study *study, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* evidence.c */
Evidence evidence_of(Arena *arena, const Problem *problem, const Columns *columns, const Summary *summary);

/* Of two columns' latent readings, their noise included; NaN if they were never read together. */
double evidence_covariance(const Evidence *evidence, int i, int j);

/* With gaps each mean comes from different rows. This is the variance that they add to a column's. */
double evidence_mean_doubt(const Evidence *evidence, int column);

/* field.c: a symbol's kernel, amplitude, centre and shifts, from its own sensors. */
void draft_symbol(Study *study, int symbol);

/* fluctuation.c: a random field's modes, from its kernel and amplitude. */
void draft_modes(const Study *study, Arena *arena, int symbol);

/* linear.c: shares out the noise, and starts each linear part at the data's covariance. */
void draft_noise(Study *study, Arena *arena);

/* trial.c: the model that the drafts now describe, without networks. Its physics is `physics`. */
Status trial_model(const Study *study, Arena *arena, Physics physics, Model **model);

/* trial.c: writes the plan's values[rows][samples] from fixed noise. Returns the number that failed; those are NaN. */
int trial_forward(Arena *arena, const Model *model, Plan *plan, int samples, double *values, Error *error);

/* trial.c: the same for a new plan of `readouts`. It is a failure if most samples fail. */
Status trial_run(Arena *arena, const Model *model, const Readout *readouts, int count, int samples, double **values,
                 Error *error);

/* trial.c: as many samples as the solver gives in a moment. */
int trial_samples(const Study *study);

/* trial.c: the mean and variance of the finite ones among values[count]; returns how many those are. */
int finite_moments(int count, const double *values, double *mean, double *variance);

/* mesh.c: sets the coarsest mesh, of at least `cells` per axis, that is fine enough for the advection. */
Status start_mesh(Study *study, int cells);

/* mesh.c: resolves `mesh: auto`, and finds the unknown's typical value and spread. */
Status choose_mesh(Study *study);
Status survey_unknown(Study *study);

/* means.c: fits the shifts and the laws' last layers so that the generated means meet the measured ones. */
Status fit_means(Study *study, bool first);

/* search.c: fits the kernel of each field that its own sensors leave open, by what the unknown's sensors see. */
void search_kernels(Study *study);

/* settings.c: gives the last `auto` settings their values, and records them all. */
void settle_settings(Study *study);

/* unknown.c: with induced physics, what is induced, where the residual counts, and the unknown's own blueprint. */
Status design_induced(Study *study, const Sensors *sensors);
