/* Any text, with an override after a '!' if it has one, is refused or gives a problem that survives being written. */
#include <string.h>

#include "fuzz.h"
#include "problem/problem.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena *arena = arena_create();
    char *override = text_of(arena, bytes, size);
    const char *text = strsep(&override, "!");
    Problem *problem = NULL, *again = NULL;
    Error error;
    if (problem_parse(arena, text, "/run.yaml", (const char *[]){override}, override != NULL, &problem, &error) ==
        STATUS_OK) {
        const char *written = problem_to_yaml(arena, problem);
        const bool read = problem_parse(arena, written, "/run.yaml", NULL, 0, &again, &error) == STATUS_OK;
        const char *fault = read ? problem_difference(arena, problem, again) : error.text;
        if (fault) {
            fprintf(stderr, "%s\n%s\n", written, fault);
            abort();
        }
    }
    arena_destroy(arena);
    return 0;
}
