/* Batches, re-pairing and subgroups, on any number of ranks. */
#include <math.h>

#include "kernels/vector.h"
#include "support/training.h"

#define FIELDS                                                                                                         \
    "domain: {x: [0, 1]}\nfields: {a: {}, b: {}}\ntruth: {a: {std: 1, length: 0.3}, b: {std: 1, length: 0.3}}\n"

START_TEST(a_batch_is_the_same_on_any_number_of_ranks) {
    const int batch = 1 + 7 * _i, rows = 3 + 11 * (_i % 3);
    Problem *problem = NULL;
    Dataset *dataset = NULL;
    const char *text = arena_format(
        arena, FIELDS "groups: [{synthetic: {snapshots: %d, sensors: {a: 2, b: 3}}, independent: [b]}]", rows);
    ASSERT_OK(problem_parse(arena, text, "run.yaml", NULL, 0, &problem, &context->error));
    ASSERT_OK(datasets_open(arena, context, problem, &dataset));
    Context alone = context_of(MPI_COMM_SELF, NULL), *teams[] = {context, &alone};
    Shard *shards[2];
    double *drawn[2];
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(shard_read(arena, teams[i], dataset, rows, batch, &shards[i]));
        shard_pair(shards[i], arena, &dataset->sensors, problem->groups[0].independent);
        shard_batch(shards[i], (Stream){.step = _i}, drawn[i] = NEW(arena, double, 5UL * batch));
    }
    for (int i = 0; i < 5 * shards[0]->slots.count; i++)
        ck_assert_double_eq(drawn[0][i], drawn[1][5 * shards[0]->slots.first + i]);
    ck_assert(shard_fingerprint(shards[0], &dataset->sensors) == shard_fingerprint(shards[1], &dataset->sensors));
    ck_assert_int_le(shards[0]->rows.count, (shards[0]->slots.count * rows + batch - 1) / batch + 1);
}
END_TEST

START_TEST(a_rank_holds_only_its_own_groups_critic_and_data) {
    Trainer *trainer = trainer_of_text(FIELDS "groups: [{synthetic: {snapshots: 400, sensors: {a: 9}}},"
                                              "{synthetic: {snapshots: 300, sensors: {b: 5}}},"
                                              "{synthetic: {snapshots: 200, sensors: {a: 2, b: 2}}}]",
                                       "train.steps=2");
    train_through(trainer);
    const double bytes[] = {8 * 400 * 9, 8 * 300 * 5, 8 * 200 * 4};
    double hosts[3], own_bytes = 0;
    for (int g = 0; g < 3; g++) {
        hosts[g] = trainer->contests[g] != NULL;
        own_bytes += hosts[g] * bytes[g];
    }
    ck_assert_double_eq(trainer_workload(trainer).data_bytes, own_bytes);
    ck_assert(vector_sum(3, hosts) >= 1 && vector_sum(3, hosts) <= ceil(3.0 / context->ranks));
    context_sum(context, hosts, 3);
    ck_assert(hosts[0] == 1 && hosts[1] == 1 && hosts[2] == 1);
}
END_TEST

START_TEST(ranks_follow_the_groups_costs) {
    Range hosts[3];
    layout_assign(3, (double[]){6, 1, 3}, 10, hosts);
    ck_assert(hosts[0].count == 6 && hosts[1].first == 6 && hosts[1].count == 1 && hosts[2].first == 7 &&
              hosts[2].count == 3);
    layout_assign(3, (double[]){2, 5, 2}, 2, hosts);
    ck_assert(hosts[0].first == hosts[2].first && hosts[1].first != hosts[0].first);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_batch_is_the_same_on_any_number_of_ranks, 0, 6);
    tcase_add_test(tests, a_rank_holds_only_its_own_groups_critic_and_data);
    tcase_add_test(tests, ranks_follow_the_groups_costs);
}
