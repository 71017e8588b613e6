#include "cli/arguments.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

typedef struct {
    const char *name, *usage, *purpose, *details;
} Command;

static const Command COMMANDS[VERB_COUNT] = {
    [VERB_TRAIN] = {"train", "RUN.yaml --out DIR", "learn the random fields from the snapshots",
                    "DIR receives model.h5, checkpoint.h5, run.yaml, history.csv, summary.json and report.html.\n"
                    "If it holds a checkpoint of the same run, training goes on from there, on any number of\n"
                    "ranks; a larger train.steps extends a finished run. On USR1, TERM or INT, and before\n"
                    "train.time_limit, training writes a checkpoint and ends with status 75.\n\n"
                    "Example: mpirun -n 4 pigan train runs/forward.yaml --out out/forward --set train.seed=2"},
    [VERB_SAMPLE] = {"sample", "DIR --out FILE.h5", "draw joint sample paths of every field from a trained model",
                     "A name that ends in .csv gives a text table in place of HDF5.\n\n"
                     "Example: pigan sample out/forward --out flux.csv --derive 'flux=-k * dx(u)' --summary"},
    [VERB_REPORT] = {"report", "DIR... --out REPORT_DIR", "write statistics and figures for one run or for a sweep",
                     "Runs that differ only in their seeds are pooled; the others are compared.\n\n"
                     "Example: pigan report out/sweep/*/ --out out/sweep-report"},
    [VERB_FIT] = {"fit", "RUN.yaml --out DIR", "find the parameters and functions of a deterministic problem",
                  "Example: pigan fit runs/helmholtz.yaml --out out/helmholtz --set mesh=65"},
    [VERB_SYNTH] = {"synth", "RUN.yaml --out FILE.h5", "write the snapshots of a synthetic truth",
                    "Example: pigan synth runs/forward.yaml --out sensors.h5 --set truth.seed=1"},
    [VERB_CHECK] = {"check", "RUN.yaml", "validate a run file and its data, and plan the run",
                    "Prints the resolved settings, what the data can and cannot determine, the rank layout and\n"
                    "the expected time and memory. It times a few training steps and writes no file.\n\n"
                    "Example: pigan check runs/forward.yaml --ranks 64"},
};

typedef enum { FLAG, TEXT, LIST, WHOLE } Kind;

typedef struct {
    const char *name, *value; /* `value` names the option's argument in the help */
    unsigned verbs;
    Kind kind;
    size_t offset; /* in Arguments */
    const char *help;
    double least, most; /* of a whole number */
} Option;

#define FOR(verb) (1U << VERB_##verb)
#define AT(member) offsetof(Arguments, member)

static const Option OPTIONS[] = {
    {"out", "PATH", ~FOR(CHECK), TEXT, AT(out), "where to write", 0, 0},
    {"set", "KEY=VALUE", FOR(TRAIN) | FOR(FIT) | FOR(SYNTH) | FOR(CHECK), LIST, AT(overrides),
     "override a run-file key, such as groups.0.weight=2; may be repeated", 0, 0},
    {"ranks", "N", FOR(CHECK), WHOLE, AT(ranks), "plan for N ranks (default: those present)", 1, 1 << 20},
    {"paths", "N", FOR(SAMPLE), WHOLE, AT(paths), "number of paths (default: 10000)", 1, 1e12},
    {"grid", "N", FOR(SAMPLE), WHOLE, AT(grid), "evenly spaced points per axis", 1, INT_MAX},
    {"at", "POINTS.csv", FOR(SAMPLE), TEXT, AT(at), "listed points in place of a grid: columns x and, in 2-D, y", 0, 0},
    {"seed", "N", FOR(SAMPLE), WHOLE, AT(seed), "seed of the paths (default: 0)", 0, INT_MAX},
    {"derive", "NAME=EXPR", FOR(SAMPLE), LIST, AT(derived), "add a field given by an expression; may be repeated", 0,
     0},
    {"summary", NULL, FOR(SAMPLE), FLAG, AT(summary), "write mean, std and quantiles in place of paths", 0, 0},
    {"quantiles", "P,P,...", FOR(SAMPLE), TEXT, AT(quantiles), "the summary's quantile levels, between 0 and 1", 0, 0},
    {"exceed", "FIELD=LEVEL", FOR(SAMPLE), LIST, AT(exceeds),
     "add to the summary the probability of exceeding LEVEL; may be repeated", 0, 0},
    {"help", NULL, ~0U, FLAG, AT(help), "print this help (also -h)", 0, 0},
    {"version", NULL, ~0U, FLAG, AT(version), "print the version", 0, 0},
};

enum { OPTION_COUNT = COUNT_OF(OPTIONS), OPERAND = 1, FIRST_OPTION = 256 };

static bool accepts(Verb verb, const Option *option) {
    return option->verbs >> verb & 1;
}

static void print_overview(FILE *out) {
    fputs("pigan learns random fields from sensor snapshots under a differential equation.\n\n"
          "Usage: [mpirun -n RANKS] pigan COMMAND ...\n\n",
          out);
    for (int verb = VERB_TRAIN; verb < VERB_COUNT; verb++)
        fprintf(out, "  %-7s %-24s %s\n", COMMANDS[verb].name, COMMANDS[verb].usage, COMMANDS[verb].purpose);
    fputs("\n`pigan COMMAND --help` lists a command's options, and `pigan --version` prints the version.\n"
          "Exit status: 0 done; 1 failed while running; 2 bad input; 75 stopped early, run it again.\n",
          out);
}

void arguments_print_help(Verb verb, FILE *out) {
    if (verb == VERB_NONE) {
        print_overview(out);
        return;
    }
    const Command *command = &COMMANDS[verb];
    fprintf(out, "pigan %s: %s.\n\nUsage: [mpirun -n RANKS] pigan %s %s [OPTIONS]\n\n", command->name, command->purpose,
            command->name, command->usage);
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++)
        if (accepts(verb, option))
            fprintf(out, "  --%s %-*s %s\n", option->name, 18 - (int)strlen(option->name),
                    option->value ? option->value : "", option->help);
    fprintf(out, "\n%s\n", command->details);
}

static void append(Arena *arena, Words *words, const char *word, int most) {
    if (!words->items)
        words->items = NEW(arena, const char *, most);
    words->items[words->count++] = word;
}

static Status parse_whole(const Option *option, const char *text, int64_t *whole, Error *error) {
    char *end = NULL;
    const double value = strtod(text, &end);
    if (end == text || *end || value != floor(value) || value < option->least || value > option->most)
        return BAD_INPUT(error, "--%s takes a whole number from %.0f to %.0f, not '%s'", option->name, option->least,
                         option->most, text);
    *whole = (int64_t)value;
    return STATUS_OK;
}

static Status store(Arena *arena, const Option *option, const char *text, int argc, Arguments *arguments,
                    Error *error) {
    void *member = (char *)arguments + option->offset;
    if (option->value && (!text || !*text))
        return BAD_INPUT(error, "--%s needs a value: --%s %s", option->name, option->name, option->value);
    switch (option->kind) {
    case FLAG:
        *(bool *)member = true;
        break;
    case TEXT:
        *(const char **)member = text;
        break;
    case LIST:
        append(arena, member, text, argc);
        break;
    case WHOLE:
        return parse_whole(option, text, member, error);
    }
    return STATUS_OK;
}

/* argv[0] is the command's name. */
static Status parse_options(Arena *arena, int argc, char **argv, Arguments *arguments, Error *error) {
    struct option known[OPTION_COUNT + 1] = {0};
    for (int i = 0, count = 0; i < OPTION_COUNT; i++)
        if (accepts(arguments->verb, &OPTIONS[i]))
            known[count++] = (struct option){OPTIONS[i].name, OPTIONS[i].value != NULL, NULL, FIRST_OPTION + i};

    for (int code, word = optind; (code = getopt_long(argc, argv, "-:h", known, NULL)) != -1; word = optind) {
        if (code == 'h')
            arguments->help = true;
        else if (code == OPERAND)
            append(arena, &arguments->operands, optarg, argc);
        else if (code == ':')
            TRY(store(arena, &OPTIONS[optopt - FIRST_OPTION], NULL, argc, arguments, error));
        else if (code >= FIRST_OPTION)
            TRY(store(arena, &OPTIONS[code - FIRST_OPTION], optarg, argc, arguments, error));
        else
            return BAD_INPUT(error, "%s has no option '%s'; see `pigan %s --help`", argv[0], argv[word], argv[0]);
    }
    for (int i = optind; i < argc; i++)
        append(arena, &arguments->operands, argv[i], argc);
    return STATUS_OK;
}

static Status require_complete(const Arguments *arguments, Error *error) {
    const Command *command = &COMMANDS[arguments->verb];
    const Words *operands = &arguments->operands;
    if (operands->count > 1 && arguments->verb != VERB_REPORT)
        return BAD_INPUT(error, "unexpected argument '%s'; usage: pigan %s %s", operands->items[1], command->name,
                         command->usage);
    if (operands->count == 0 || (!arguments->out && arguments->verb != VERB_CHECK))
        return BAD_INPUT(error, "%s is missing; usage: pigan %s %s", operands->count ? "--out" : "an argument",
                         command->name, command->usage);
    if (arguments->grid && arguments->at)
        return BAD_INPUT(error, "--grid and --at both say where to sample; give one of them");
    return STATUS_OK;
}

static Verb verb_named(const char *name) {
    for (int verb = VERB_TRAIN; verb < VERB_COUNT; verb++)
        if (strcmp(name, COMMANDS[verb].name) == 0)
            return (Verb)verb;
    return VERB_NONE;
}

Status arguments_parse(Arena *arena, int argc, char **argv, Arguments *arguments, Error *error) {
    *arguments = (Arguments){.paths = 10000};
    if (argc < 2)
        return BAD_INPUT(error, "give a command: train, sample, report, fit, synth or check; see `pigan --help`");
    arguments->help = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help");
    arguments->version = !strcmp(argv[1], "--version");
    arguments->verb = verb_named(arguments->help && argc > 2 ? argv[2] : argv[1]);
    if (arguments->help || arguments->version)
        return STATUS_OK;
    if (arguments->verb == VERB_NONE)
        return BAD_INPUT(error, "'%s' is not a command; see `pigan --help`", argv[1]);
    TRY(parse_options(arena, argc - 1, argv + 1, arguments, error));
    return arguments->help || arguments->version ? STATUS_OK : require_complete(arguments, error);
}
