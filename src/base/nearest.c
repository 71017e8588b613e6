#include "base/nearest.h"

#include <string.h>
#include <strings.h>

#include "base/numeric.h"

enum { COMPARED = 64 }; /* leading bytes */

static int differ(const char *a, const char *b) {
    return strncasecmp(a, b, 1) != 0;
}

static int edit_distance(const char *a, const char *b) {
    const int m = (int)strnlen(a, COMPARED), n = (int)strnlen(b, COMPARED);
    int cost[COMPARED + 1][COMPARED + 1] = {{0}};
    for (int i = 0; i <= m; i++)
        for (int j = 0; j <= n; j++) {
            cost[i][j] = i + j;
            if (i > 0 && j > 0)
                cost[i][j] = min_int(min_int(cost[i - 1][j], cost[i][j - 1]) + 1,
                                     cost[i - 1][j - 1] + differ(&a[i - 1], &b[j - 1]));
            if (i > 1 && j > 1 && !differ(&a[i - 1], &b[j - 2]) && !differ(&a[i - 2], &b[j - 1]))
                cost[i][j] = min_int(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[m][n];
}

void nearest_offer(Nearest *nearest, const char *name) {
    const int distance = edit_distance(nearest->wanted, name);
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = name;
        nearest->distance = distance;
    }
}
