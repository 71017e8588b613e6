/* Snapshots in HDF5: finding each field's arrays, and which way round they are. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "data/reader.h"
#include "io/hdf_array.h"
#include "problem/limits.h"

/* One field's readings. */
typedef struct {
    int symbol;
    const char *inside;
    Range columns;
    int axis; /* of the array, along which the snapshots run */
} Block;

typedef struct {
    int count;
    Block *blocks;
} Blocks;

/* A block while the file is open. */
typedef struct {
    Block block;
    HdfArray values, places[MAX_AXES];
    int place_arrays;
    bool square; /* its shape fits both ways round */
} Found;

typedef struct {
    Arena *arena;
    const Problem *problem;
    const DataSpec *spec;
    hid_t file;
    Error *error;
} Search;

static const char *join(Arena *arena, const char *group, const char *name) {
    return name[0] == '/' ? name
                          : arena_format(arena, "%s%s%s", group, group[strlen(group) - 1] == '/' ? "" : "/", name);
}

static const char *shape_text(Arena *arena, const HdfArray *array) {
    return array->rank < 2 ? arena_format(arena, "[%" PRId64 "]", array->shape[0])
                           : arena_format(arena, "[%" PRId64 ", %" PRId64 "]", array->shape[0], array->shape[1]);
}

static DatasetNames names_of(const Search *search, int symbol) {
    if (search->spec->datasets)
        return search->spec->datasets[symbol];
    Arena *arena = search->arena;
    const char *group = join(arena, search->spec->inside, search->problem->symbols[symbol].name);
    if (!problem_is_spatial(search->problem, symbol) || !hdf_exists(search->file, group))
        return (DatasetNames){0};
    const char *y = join(arena, group, "y");
    return (DatasetNames){join(arena, group, "values"),
                          {join(arena, group, "x"), hdf_exists(search->file, y) ? y : NULL}};
}

/* The number of places in an array with `width` coordinates for each, or -1. */
static int64_t place_count(const HdfArray *array, int width) {
    return array->shape[1] == width ? array->shape[0] : array->shape[0] == width ? array->shape[1] : -1;
}

static Status open_places(const Search *search, DatasetNames names, Found *found) {
    const int dimension = search->problem->domain.dimension;
    found->place_arrays = names.axis[1] && dimension > 1 ? 2 : 1;
    for (int a = 0; a < found->place_arrays && names.axis[a]; a++) {
        HdfArray *array = &found->places[a];
        TRY(hdf_array_open(search->arena, search->file, search->spec->path,
                           join(search->arena, search->spec->inside, names.axis[a]), NAN, array, search->error));
        const int64_t count = place_count(array, dimension / found->place_arrays);
        if (count < 0 || (a > 0 && count != found->block.columns.count))
            return BAD_INPUT(search->error, "%s: the shape %s does not give each sensor %s, as the domain needs",
                             array->name, shape_text(search->arena, array), dimension == 1 ? "one x" : "an x and a y");
        found->block.columns.count = count;
    }
    return STATUS_OK;
}

static Status open_block(const Search *search, DatasetNames names, Found *found) {
    const DataSpec *spec = search->spec;
    HdfArray *values = &found->values;
    found->block.inside = join(search->arena, spec->inside, names.values);
    TRY(hdf_array_open(search->arena, search->file, spec->path, found->block.inside, spec->fill_value, values,
                       search->error));
    TRY(open_places(search, names, found));
    const int64_t sensors = found->block.columns.count;
    const bool free = spec->rows == ROWS_AUTO || values->rank < 2;
    const bool upright = values->shape[1] == sensors && (free || spec->rows == ROWS_SNAPSHOTS);
    const bool turned = values->shape[0] == sensors && (free || spec->rows == ROWS_SENSORS);
    if (!upright && !turned)
        return BAD_INPUT(search->error,
                         "%s: the shape %s does not match the %" PRId64 " sensors in %s; it should be %s", values->name,
                         shape_text(search->arena, values), sensors, found->places[0].name,
                         spec->rows == ROWS_SENSORS ? "[sensors, snapshots]" : "[snapshots, sensors]");
    found->block.axis = !upright;
    found->square = upright && turned && sensors > 1;
    return STATUS_OK;
}

/* A square array is taken to lie like the file's others, if they all lie one way. */
static Status orient_squares(const Search *search, Found *found, int count) {
    unsigned axes = H5Aexists(search->file, "pigan_format") > 0;
    for (int i = 0; i < count; i++)
        if (found[i].values.rank == 2 && found[i].values.shape[0] != found[i].values.shape[1])
            axes |= 1U << found[i].block.axis;
    for (int i = 0; i < count; i++) {
        if (found[i].square && axes != 1 && axes != 2)
            return BAD_INPUT(search->error,
                             "%s: the shape %s is square, so its orientation is ambiguous; add 'rows: snapshots' to "
                             "the group, or 'rows: sensors' if the axes are reversed, as MATLAB saves them",
                             found[i].values.name, shape_text(search->arena, &found[i].values));
        if (found[i].square)
            found[i].block.axis = axes == 2;
    }
    return STATUS_OK;
}

static Status read_places(const Search *search, const Found *found, Sensors *sensors) {
    const Range columns = found->block.columns;
    const int width = search->problem->domain.dimension / found->place_arrays;
    double *coordinates = NEW(search->arena, double, columns.count *MAX_AXES);
    for (int a = 0; a < found->place_arrays; a++) {
        const HdfArray *array = &found->places[a];
        const int axis = array->shape[0] == array->shape[1] ? found->block.axis : array->shape[1] != width;
        TRY(hdf_array_read(array, axis, (Range){0, columns.count}, MAX_AXES, coordinates + a, search->error));
    }
    for (int64_t i = 0; i < columns.count; i++) {
        Point *point = &sensors->point[columns.first + i];
        memcpy(point->x, coordinates + i * MAX_AXES, sizeof point->x);
        sensors->symbol[columns.first + i] = found->block.symbol;
        if (problem_place_sensor(search->problem, found->block.symbol, point, search->error) != STATUS_OK)
            return BAD_INPUT(search->error, "%s: sensor %" PRId64 ": %s", found->places[0].name, i,
                             search->error->text);
    }
    return STATUS_OK;
}

/* Readings under a name that the run file lacks must not vanish without a word. */
static Status mention_others(const Search *search, const Context *context, int found) {
    const Problem *problem = search->problem;
    const DataSpec *spec = search->spec;
    const char **names = NULL, *all = "", *others = "";
    const int count = hdf_list(search->arena, search->file, spec->inside, &names);
    for (int i = 0; i < count && strlen(all) < 300; i++)
        all = arena_format(search->arena, "%s%s%s", all, i ? ", " : "", names[i]);
    for (int i = 0; i < count && !spec->datasets; i++) {
        const char *group = join(search->arena, spec->inside, names[i]);
        if (problem_symbol(problem, names[i]) != NO_SYMBOL ||
            !hdf_exists(search->file, join(search->arena, group, "values")))
            continue;
        for (int s = 0; s < problem->symbol_count; s++)
            if (strcasecmp(problem->symbols[s].name, names[i]) == 0 && !names_of(search, s).values)
                return BAD_INPUT(search->error,
                                 "%s:%s: the run file spells this field '%s'; rename one, or use 'datasets'",
                                 spec->path, group, problem->symbols[s].name);
        if (strlen(others) < 300)
            others = arena_format(search->arena, "%s%s%s", others, *others ? ", " : "", group);
    }
    if (found == 0)
        return BAD_INPUT(search->error,
                         "%s:%s: found no <field>/x and <field>/values for any of %s; it holds: %s. Name a group as "
                         "file.h5:/group, or the arrays with the key 'datasets'",
                         spec->path, spec->inside, problem_names(search->arena, problem, 1U << SYMBOL_FIELD),
                         count ? all : "nothing");
    if (*others)
        context_notice(context, "%s: passing over %s, which the run file does not name", spec->path, others);
    return STATUS_OK;
}

static Status count_rows(const Search *search, const Found *found, int count, int64_t *rows) {
    *rows = found[0].values.shape[found[0].block.axis];
    for (int i = 1; i < count; i++) {
        const int64_t own = found[i].values.shape[found[i].block.axis];
        if (own != *rows)
            return BAD_INPUT(search->error,
                             "%s has %" PRId64 " snapshots and %s has %" PRId64 "; row j of every field must be the "
                             "same event, so pad with NaN or use separate groups",
                             found[i].values.name, own, found[0].block.inside, *rows);
    }
    return STATUS_OK;
}

static Status inspect(Arena *arena, Search *search, const Context *context, Dataset *dataset) {
    const DataSpec *spec = search->spec;
    TRY(hdf_open(search->arena, spec->path, MPI_COMM_SELF, &search->file, search->error));
    if (!hdf_exists(search->file, spec->inside))
        return BAD_INPUT(search->error, "%s: there is no group %s in this file", spec->path, spec->inside);
    Found *found = NEW(search->arena, Found, search->problem->symbol_count);
    int count = 0, columns = 0;
    for (int s = 0; s < search->problem->symbol_count; s++) {
        const DatasetNames names = names_of(search, s);
        if (!names.values)
            continue;
        found[count].block = (Block){.symbol = s, .columns.first = columns};
        TRY(open_block(search, names, &found[count]));
        if (found[count].block.columns.count > MAX_SENSORS - columns)
            return BAD_INPUT(search->error, "%s: a group may have at most %d sensors", dataset->name, MAX_SENSORS);
        columns += (int)found[count].block.columns.count;
        count += found[count].block.columns.count > 0;
    }
    TRY(mention_others(search, context, count));
    TRY(orient_squares(search, found, count));
    TRY(count_rows(search, found, count, &dataset->rows));
    dataset->sensors = (Sensors){columns, NEW(arena, int, columns), NEW(arena, Point, columns)};
    Blocks *kept = dataset->reader->state = COPY(arena, Blocks, (&(Blocks){count, NEW(arena, Block, count)}), 1);
    for (int i = 0; i < count; i++) {
        TRY(read_places(search, &found[i], &dataset->sensors));
        kept->blocks[i] = found[i].block;
        kept->blocks[i].inside = arena_format(arena, "%s", found[i].block.inside);
    }
    return STATUS_OK;
}

static Status read_blocks(Arena *arena, const Dataset *dataset, Context *context, Range rows, double *values) {
    const DataSpec *spec = dataset->reader->problem->groups[dataset->reader->group].data;
    const Blocks *blocks = dataset->reader->state;
    Error *error = &context->error;
    hid_t file = -1;
    TRY(hdf_open(arena, spec->path, context->ranks > 1 ? context->comm : MPI_COMM_SELF, &file, error));
    for (const Block *block = blocks->blocks; block < blocks->blocks + blocks->count; block++) {
        HdfArray array;
        TRY(hdf_array_open(arena, file, spec->path, block->inside, spec->fill_value, &array, error));
        if (array.shape[block->axis] < dataset->rows || array.shape[!block->axis] != block->columns.count)
            return BAD_INPUT(error, "%s: this has changed since the run began", array.name);
        if (rows.count > 0)
            TRY(hdf_array_read(&array, block->axis, rows, dataset->sensors.count, values + block->columns.first,
                               error));
    }
    return STATUS_OK;
}

static Status read_rows(const Dataset *dataset, Context *context, Range rows, double *values) {
    /* Closing the file is collective, and every rank reaches it whatever it has met. */
    Arena *arena = arena_create();
    const Status status = read_blocks(arena, dataset, context, rows, values);
    arena_destroy(arena);
    return status;
}

static const char *locate(Arena *arena, const Dataset *dataset, int64_t row, int column) {
    const Block *block = ((const Blocks *)dataset->reader->state)->blocks;
    while (column >= block->columns.first + block->columns.count)
        block++;
    return arena_format(arena, "%s:%s: snapshot %" PRId64 ", sensor %" PRId64 " (counting from 0)",
                        dataset->reader->problem->groups[dataset->reader->group].data->path, block->inside, row,
                        column - block->columns.first);
}

Status hdf_dataset_open(Arena *arena, Context *context, Dataset *dataset) {
    Reader *reader = dataset->reader;
    const DataSpec *spec = reader->problem->groups[reader->group].data;
    dataset->name = spec->inside[1] ? arena_format(arena, "%s:%s", spec->path, spec->inside) : spec->path;
    reader->read = read_rows;
    reader->locate = locate;
    Search search = {arena_create(), reader->problem, spec, -1, &context->error};
    const Status status = inspect(arena, &search, context, dataset);
    arena_destroy(search.arena);
    return status;
}
