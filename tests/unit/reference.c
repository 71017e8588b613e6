/* The end of docs/run-file.md is made from the table of keys. With PIGAN_UPDATE_DOCS=1 this test rewrites it. */
#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "problem/keys.h"
#include "problem/limits.h"
#include "support/harness.h"

static const char START[] = "## Keys\n";

static void print_key(FILE *page, const Key *key) {
    const TrainSettings fast = train_defaults(RECIPE_FAST), paper = train_defaults(RECIPE_PAPER);
    const FitSettings fit = fit_defaults();
    const bool train = strcmp(key->section, "train") == 0, fitting = strcmp(key->section, "fit") == 0;
    if (key == KEYS || strcmp(key[-1].section, key->section) != 0)
        fprintf(page, "\n### %s\n\n| key | value |%s meaning |\n| --- | --- |%s --- |\n",
                *key->section ? arena_format(arena, "`%s`", key->section) : "Top level",
                train     ? " fast | paper |"
                : fitting ? " default |"
                          : "",
                train     ? " --- | --- |"
                : fitting ? " --- |"
                          : "");
    fprintf(page, "| `%s` | %s |", key->name, key->kind == KEY_OTHER ? key->words : key_values(arena, key));
    if (train)
        fprintf(page, " %s | %s |", key_text(arena, key, &fast), key_text(arena, key, &paper));
    if (fitting)
        fprintf(page, " %s |", key_text(arena, key, &fit));
    fprintf(page, " %s%s |\n", key->help, key->flags & KEY_REQUIRED ? " Required." : "");
}

static void print_reference(FILE *page) {
    fputs(START, page);
    fputs("\n<!-- From here on, made from src/problem/keys.c by: PIGAN_UPDATE_DOCS=1 build/tests/unit_reference -->\n",
          page);
    for (const Key *key = KEYS; key->section; key++)
        print_key(page, key);
    fprintf(page,
            "\n## Limits\n\nInput past a limit is refused. So is input past the memory available, which counts the "
            "ranks that share a node, the job's\ncontrol group and `ulimit -v`.\n\n"
            "| what | at most |\n| --- | --- |\n"
            "| bytes in a run file | %d |\n| axes, fields, parameters and functions | %d |\n| bytes in a name | %d |\n"
            "| bytes in an expression | %d |\n| brackets within brackets | %d |\n"
            "| operations in a differentiated expression | %d |\n| groups | %d |\n| sensors in a group | %d |\n"
            "| sensors in a group that `train` learns from | %d |\n"
            "| snapshots in a group | %d |\n| nodes in a mesh | %d |\n| points at which to sample | %d |\n",
            MAX_RUN_FILE_BYTES, MAX_SYMBOLS, MAX_NAME_BYTES, MAX_EXPR_LENGTH, MAX_EXPR_NESTING, MAX_EXPANDED_NODES,
            MAX_GROUPS, MAX_SENSORS, MAX_TRAINED_SENSORS, MAX_SNAPSHOTS, MAX_MESH_NODES, MAX_SAMPLE_POINTS);
}

START_TEST(the_page_matches_the_table) {
    static const char path[] = PROJECT_DIR "/docs/run-file.md";
    char *page = NULL, *expected = NULL;
    size_t size = 0;
    ASSERT_OK(file_read(arena, path, SIZE_MAX, &page, &size, &context->error));
    const char *start = strstr(page, START);
    FILE *stream = open_memstream(&expected, &size);
    fwrite(page, 1, start ? (size_t)(start - page) : strlen(page), stream);
    print_reference(stream);
    fclose(stream);
    arena_defer(arena, free, expected);
    if (getenv("PIGAN_UPDATE_DOCS"))
        ASSERT_OK(file_write(path, expected, size, &context->error));
    else
        ck_assert_msg(strcmp(page, expected) == 0, "%s is out of date: run this test with PIGAN_UPDATE_DOCS=1", path);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_page_matches_the_table);
}
