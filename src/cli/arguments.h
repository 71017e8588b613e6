/* The command line. Nothing here needs MPI. */
#pragma once

#include "commands/commands.h"

typedef enum { VERB_NONE, VERB_TRAIN, VERB_SAMPLE, VERB_REPORT, VERB_FIT, VERB_SYNTH, VERB_CHECK, VERB_COUNT } Verb;

typedef struct {
    const char **items;
    int count;
} Words;

/* What was not given is NULL, empty, false or its default. */
typedef struct {
    Verb verb;
    bool help, version, summary;
    Words operands, overrides, derived, exceeds;
    const char *out, *at, *quantiles;
    int64_t paths, grid, seed, ranks;
} Arguments;

/* With `help` or `version` set, the rest may be incomplete. */
Status arguments_parse(Arena *arena, int argc, char **argv, Arguments *arguments, Error *error);

/* The help of one command, or of the program for VERB_NONE. */
void arguments_print_help(Verb verb, FILE *out);
