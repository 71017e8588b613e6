#include "stats/excerpt.h"

#include <string.h>

#include "base/numeric.h"

enum { MOST_NUMBERS = 1 << 21, MOST_ROWS = 20000, FEWEST_ROWS = 200 };

Excerpt excerpt_create(Arena *arena, const Context *context, int rows, int columns) {
    Excerpt excerpt = {.rows = rows, .columns = columns, .blocks = min_int(rows, EXCERPT_BLOCKS)};
    excerpt.own_blocks = range_share(excerpt.blocks, context->rank, context->ranks);
    if (excerpt.own_blocks.count > 0) {
        const int first = (int)excerpt.own_blocks.first, end = first + (int)excerpt.own_blocks.count;
        excerpt.own_rows.first = range_share(rows, first, excerpt.blocks).first;
        excerpt.own_rows.count = range_share(rows, end, excerpt.blocks).first - excerpt.own_rows.first;
    }
    excerpt.values = NEW(arena, double, excerpt.own_rows.count *columns);
    return excerpt;
}

int excerpt_most_rows(int columns) {
    return min_int(MOST_ROWS, max_int(FEWEST_ROWS, MOST_NUMBERS / columns));
}

Status excerpt_read(Arena *arena, Context *context, const Dataset *dataset, Range rows, bool vetted, Excerpt *excerpt) {
    const int columns = dataset->sensors.count;
    const int most = excerpt_most_rows(columns);
    Status (*const read)(const Dataset *, Context *, Range, double *) = vetted ? dataset_read_again : dataset_read;
    if (rows.count <= most) {
        *excerpt = excerpt_create(arena, context, (int)rows.count, columns);
        const Range own = {rows.first + excerpt->own_rows.first, excerpt->own_rows.count};
        return read(dataset, context, own, excerpt->values);
    }
    const int length = most / EXCERPT_BLOCKS;
    *excerpt = excerpt_create(arena, context, length * EXCERPT_BLOCKS, columns);
    for (int turn = 0; turn * context->ranks < EXCERPT_BLOCKS; turn++) {
        const bool idle = turn >= excerpt->own_blocks.count;
        const int block = idle ? 0 : (int)excerpt->own_blocks.first + turn;
        const Range part = range_share(rows.count, block, EXCERPT_BLOCKS);
        const Range middle = {rows.first + part.first + (part.count - length) / 2, idle ? 0 : length};
        TRY(read(dataset, context, middle, excerpt->values + (idle ? 0 : (size_t)turn * length * columns)));
    }
    return STATUS_OK;
}

static int shortest_block(const Excerpt *excerpt) {
    return max_int(1, excerpt->rows / EXCERPT_BLOCKS);
}

int excerpt_rows(const Excerpt *excerpt, Among among) {
    return among == ALL_BLOCKS ? excerpt->rows : excerpt->blocks / 2 * shortest_block(excerpt);
}

static int64_t row_among(const Excerpt *excerpt, Among among, int index) {
    if (among == ALL_BLOCKS)
        return index;
    const int length = shortest_block(excerpt), block = index / length * 2 + (among == ODD_BLOCKS);
    return range_share(excerpt->rows, block, excerpt->blocks).first + index % length;
}

double *excerpt_pick(Arena *arena, const Context *context, const Excerpt *excerpt, Among among, int count,
                     Stream stream) {
    const size_t columns = excerpt->columns;
    double *values = NEW(arena, double, count *columns);
    stream.iteration = (uint16_t)(1 + among);
    for (int i = 0; i < count; i++) {
        const Range part = range_share(excerpt_rows(excerpt, among), i, count);
        const int index = (int)part.first + (int)(random_uniform(stream, i, 0) * (double)part.count);
        const int64_t row = row_among(excerpt, among, index) - excerpt->own_rows.first;
        if (row >= 0 && row < excerpt->own_rows.count)
            memcpy(values + i * columns, excerpt->values + row * columns, columns * sizeof *values);
    }
    context_sum(context, values, count * columns);
    return values;
}
