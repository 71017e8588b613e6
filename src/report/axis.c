#include "report/axis.h"

#include <math.h>
#include <stdio.h>

#include "base/numeric.h"
#include "report/text.h"

/* Keeps ranges, and the margins around them, within what a double can hold. */
static const double LARGEST = 1e150;

Axis axis_empty(bool log) {
    return (Axis){.log = log, .low = INFINITY, .high = -INFINITY};
}

bool axis_shows(const Axis *axis, double value) {
    return fabs(value) < LARGEST && (!axis->log || value > 1 / LARGEST);
}

void axis_include(Axis *axis, double value) {
    if (axis_shows(axis, value)) {
        axis->low = fmin(axis->low, value);
        axis->high = fmax(axis->high, value);
    }
}

static double scaled(const Axis *axis, double value) {
    return axis->log ? log10(fmax(value, 1 / LARGEST)) : value;
}

static void linear_ticks(Axis *axis, int most) {
    const double least = (axis->high - axis->low) / (most - 0.01), unit = pow(10, floor(log10(least)));
    const double step = unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
    const int digits = max_int(6, 2 + (int)log10(fmax(-axis->low, axis->high) / step));
    const double first = ceil(axis->low / step - 1e-9);
    for (int i = 0; i < MOST_TICKS && (first + i) * step <= axis->high + 1e-9 * step; i++) {
        Tick *tick = &axis->ticks[axis->tick_count++];
        tick->value = (first + i) * step + 0.0;
        snprintf(tick->label, sizeof tick->label, "%s%.*g", tick->value < 0 ? "−" : "", min_int(digits, 15),
                 fabs(tick->value));
    }
}

/* Powers of ten, with twice and five times each where there is room. */
static void log_ticks(Axis *axis, int most) {
    static const double multiples[] = {1, 2, 5};
    const double decades = log10(axis->high) - log10(axis->low);
    const int stride = (int)(decades / most) + 1, each = 3 * decades <= most + 1 ? 3 : 1;
    for (int power = (int)floor(log10(axis->low)); power <= log10(axis->high); power++) {
        for (int i = 0; i < each && power % stride == 0 && axis->tick_count < MOST_TICKS; i++) {
            Tick *tick = &axis->ticks[axis->tick_count];
            tick->value = multiples[i] * pow(10, power);
            if (power >= -3 && power <= 4)
                snprintf(tick->label, sizeof tick->label, "%g", tick->value);
            else
                snprintf(tick->label, sizeof tick->label, "%ge%s%d", multiples[i], power < 0 ? "−" : "",
                         max_int(power, -power));
            axis->tick_count += tick->value >= axis->low && tick->value <= axis->high;
        }
    }
}

void axis_finish(Axis *axis, double margin, int most) {
    if (axis->low > axis->high)
        axis->low = axis->high = 1;
    double low = scaled(axis, axis->low), high = scaled(axis, axis->high), pad = margin * (high - low);
    if (high - low <= 1e-12 * fabs(high) + 1 / LARGEST)
        pad = axis->log || fabs(high) < 1 / LARGEST ? 0.5 : 0.1 * fabs(high);
    low -= pad, high += pad;
    axis->low = axis->log ? pow(10, low) : low;
    axis->high = axis->log ? pow(10, high) : high;
    axis->tick_count = axis->longest_label = 0;
    (axis->log && high - low > 0.9 ? log_ticks : linear_ticks)(axis, most);
    for (int i = 0; i < axis->tick_count; i++)
        axis->longest_label = max_int(axis->longest_label, text_length(axis->ticks[i].label));
}

double axis_place(const Axis *axis, double value) {
    const double low = scaled(axis, axis->low), share = (scaled(axis, value) - low) / (scaled(axis, axis->high) - low);
    return axis->from + (axis->to - axis->from) * fmin(fmax(share, 0), 1);
}
