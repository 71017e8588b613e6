#include <string.h>
#include <sys/stat.h>

#include "io/archive.h"
#include "io/files.h"
#include "support/harness.h"

static const char *write_example(const char *name) {
    Archive *archive = archive_create(arena);
    archive_put(archive, "net/weights", 3, 5, normal_numbers(1, 15));
    archive_put(archive, "net/none", 0, 4, NULL);
    archive_put_number(archive, "step", 1);
    archive_put_number(archive, "step", 42);
    archive_put_text(archive, "run", "é: 1\n");
    ASSERT_OK(archive_write(archive, context, scratch_path(name), "model"));
    return scratch_path(name);
}

START_TEST(reads_what_was_written) {
    Archive *archive = NULL;
    double weights[15];
    ASSERT_OK(archive_read(arena, context, write_example("model.h5"), "model", &archive));
    ASSERT_OK(archive_fetch(archive, "net/weights", 15, weights, &context->error));
    ck_assert_mem_eq(weights, normal_numbers(1, 15), sizeof weights);
    ck_assert_int_eq(archive_get(archive, "net/none").columns, 4);
    ck_assert_double_eq(archive_number(archive, "step", 0), 42);
    ck_assert_str_eq(archive_text(archive, "run"), "é: 1\n");
    ck_assert_int_eq(archive_fetch(archive, "net/weights", 14, weights, &context->error), STATUS_BAD_INPUT);
    ck_assert_int_eq(archive_read(arena, context, scratch_path("model.h5"), "checkpoint", &archive), STATUS_BAD_INPUT);
}
END_TEST

START_TEST(notices_any_damage) {
    char *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(file_read(arena, write_example("model.h5"), SIZE_MAX, &bytes, &size, &context->error));
    for (size_t at = 0; at < size; at += size / 7) {
        Archive *archive = NULL;
        bytes[at] ^= 0x10;
        if (context->rank == 0)
            ASSERT_OK(file_write(scratch_path("bad.h5"), bytes, size, &context->error));
        ck_assert_int_eq(archive_read(arena, context, scratch_path("bad.h5"), "model", &archive), STATUS_BAD_INPUT);
        ck_assert_ptr_nonnull(strstr(context->error.text, "damaged"));
        bytes[at] ^= 0x10;
    }
}
END_TEST

START_TEST(a_failed_write_keeps_the_earlier_file) {
    const char *path = write_example("model.h5");
    if (context->rank == 0)
        ASSERT_OK(folder_create(file_draft(arena, path), &context->error));
    Archive *archive = archive_create(arena);
    ck_assert_int_eq(archive_write(archive, context, path, "model"), STATUS_FAILED);
    ASSERT_OK(archive_read(arena, context, path, "model", &archive));
    ck_assert(archive_has(archive, "step"));
}
END_TEST

START_TEST(broadcasts_from_the_first_rank) {
    Archive *archive = archive_create(arena);
    archive_put_number(archive, "rank", context->rank);
    archive_put_text(archive, arena_format(arena, "from%d", context->rank), "here");
    archive_broadcast(archive, context);
    ck_assert_double_eq(archive_number(archive, "rank", -1), 0);
    ck_assert_str_eq(archive_text(archive, "from0"), "here");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, reads_what_was_written);
    tcase_add_test(tests, notices_any_damage);
    tcase_add_test(tests, a_failed_write_keeps_the_earlier_file);
    tcase_add_test(tests, broadcasts_from_the_first_rank);
}
