#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "io/files.h"
#include "support/harness.h"

static void create_folder(const char *name) {
    ASSERT_OK(context_agree(context, context->rank ? STATUS_OK : folder_create(scratch_path(name), &context->error)));
}

START_TEST(the_tightest_cgroup_above_the_process_counts) {
    create_folder("job/step");
    const char *membership = scratch_file("cgroup", "0::/job/step\n");
    scratch_file("job/step/memory.max", "max\n");
    scratch_file("job/step/memory.stat", "anon 100\n");
    ck_assert_double_infinite(memory_left_in_cgroups(membership, scratch_path(".")));
    MPI_Barrier(context->comm);
    scratch_file("job/memory.max", "5000\n");
    scratch_file("job/memory.stat", "file 3000\nanon_thp 7\nanon 800\n");
    ck_assert_double_eq(memory_left_in_cgroups(membership, scratch_path(".")), 4200);
}
END_TEST

START_TEST(the_first_version_of_cgroups_counts_too) {
    create_folder("memory/job");
    const char *membership = scratch_file("cgroup", "5:cpuset:/other\n4:memory:/job\n");
    scratch_file("memory/job/memory.stat", "rss 1\nhierarchical_memory_limit 9000\ntotal_rss 500\n");
    ck_assert_double_eq(memory_left_in_cgroups(membership, scratch_path(".")), 8500);
}
END_TEST

START_TEST(ranks_on_a_node_add_up) {
    ASSERT_OK(context_require_memory(context, 1e7, "a little"));
    ck_assert_int_eq(context_require_memory(context, 1e15, "a lot"), STATUS_BAD_INPUT);
    ck_assert_double_eq(strtod(context->error.text + strlen("a lot needs "), NULL), 1e6 * context->ranks);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_tightest_cgroup_above_the_process_counts);
    tcase_add_test(tests, the_first_version_of_cgroups_counts_too);
    tcase_add_test(tests, ranks_on_a_node_add_up);
}
