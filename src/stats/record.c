#include "stats/record.h"

#include <math.h>

EntryName entry_name(const char *list, int item, const char *part) {
    EntryName name;
    snprintf(name.text, sizeof name.text, "%s/%d/%s", list, item, part);
    return name;
}

static EntryName count_name(const char *list) {
    EntryName name;
    snprintf(name.text, sizeof name.text, "%s/count", list);
    return name;
}

int record_count(const Archive *record, const char *list) {
    return (int)archive_number(record, count_name(list).text, 0);
}

int record_append(Archive *record, const char *list, const char *name) {
    const int item = record_count(record, list);
    archive_put_number(record, count_name(list).text, item + 1);
    archive_put_text(record, entry_name(list, item, "name").text, name);
    return item;
}

void record_score(Archive *record, const char *name, int count, const double *values, double reference) {
    int known = 0;
    for (int i = 0; i < count; i++)
        known += !isnan(values[i]);
    if (known == 0)
        return;
    const int item = record_append(record, "score", name);
    archive_put(record, entry_name("score", item, "values").text, count, 1, values);
    archive_put_number(record, entry_name("score", item, "reference").text, reference);
}
