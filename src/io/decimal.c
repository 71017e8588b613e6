#include "io/decimal.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

enum { EXACT_DIGITS = 19, MAX_DIGITS = 800 };

/* The powers of ten that a double holds exactly. */
static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                              1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

static bool is_word(const char *text, const char *end, const char *word) {
    return strlen(word) == (size_t)(end - text) && strncasecmp(text, word, end - text) == 0;
}

static bool parse_word(const char *text, const char *end, bool has_sign, double *value) {
    static const char *const gaps[] = {"", "NA", "N/A", "#N/A", "#NV", "<NA>", "null", "none", "missing"};
    *value = INFINITY;
    if (is_word(text, end, "inf") || is_word(text, end, "infinity"))
        return true;
    *value = NAN;
    for (int i = 0; i < COUNT_OF(gaps) && !has_sign; i++)
        if (is_word(text, end, gaps[i]))
            return true;
    return is_word(text, end, "NaN");
}

/* digits * 10^exponent, or NaN where one operation on exact operands cannot give it correctly rounded. */
static double scale_exactly(uint64_t digits, int exponent) {
    const int size = abs(exponent);
    if (digits < (uint64_t)1 << DBL_MANT_DIG && size <= 22)
        return exponent < 0 ? (double)digits / tens[size] : (double)digits * tens[size];
    if (LDBL_MANT_DIG < 64 || size > 27)
        return NAN;
    const long double power = (long double)tens[size / 2] * tens[size - size / 2];
    const long double wide = exponent < 0 ? digits / power : digits * power;
    /* Rounding twice can go wrong only if the first result lies midway between two doubles. */
    const double value = (double)wide;
    const long double mirrored = wide + (wide - value);
    return wide != value && mirrored == (double)mirrored ? NAN : value;
}

/* The digits between `text` and `end`, whatever mark is among them, times 10^exponent. */
static double scale_slowly(const char *text, const char *end, int exponent) {
    char plain[MAX_DIGITS + 16];
    int length = 0;
    for (; text < end; text++)
        if (is_digit(*text))
            plain[length++] = *text;
    snprintf(plain + length, sizeof plain - length, "e%d", exponent);
    return strtod(plain, NULL);
}

static const char *take_digits(const char *text, const char *end, uint64_t *digits) {
    uint64_t sum = *digits;
    for (; text < end && is_digit(*text); text++)
        sum = 10 * sum + (uint64_t)(*text - '0');
    *digits = sum;
    return text;
}

static bool parse_exponent(const char *text, const char *end, int *exponent) {
    if ((*text | ' ') != 'e' && (*text | ' ') != 'd')
        return false;
    const bool negative = ++text < end && *text == '-';
    text += text < end && (negative || *text == '+');
    uint64_t size = 0;
    if (text == end || end - text > 6 || take_digits(text, end, &size) != end)
        return false;
    *exponent += negative ? -(int)size : (int)size;
    return true;
}

static bool parse_unsigned(const char *text, const char *end, char mark, bool has_sign, double *value) {
    uint64_t digits = 0;
    const char *point = take_digits(text, end, &digits);
    const bool marked = point < end && *point == mark;
    const char *stop = marked ? take_digits(point + 1, end, &digits) : point;
    ptrdiff_t count = stop - text - marked;
    if (count == 0)
        return parse_word(text, end, has_sign, value);
    int exponent = (int)(point + marked - stop);
    if (count > MAX_DIGITS || (stop < end && !parse_exponent(stop, end, &exponent)))
        return false;
    for (const char *c = text; count > EXACT_DIGITS && (*c == '0' || *c == mark); c++)
        count -= *c == '0';
    *value = count <= EXACT_DIGITS ? scale_exactly(digits, exponent) : NAN;
    if (isnan(*value))
        *value = scale_slowly(text, stop, exponent);
    return true;
}

bool decimal_parse(const char *text, size_t length, char mark, double *value) {
    static const char minus[] = "\u2212";
    static const double signs[] = {1, -1};
    bool negative = length > 0 && *text == '-';
    size_t sign = length > 0 && (negative | (*text == '+'));
    if (length > 3 && *text == minus[0] && memcmp(text, minus, 3) == 0)
        negative = true, sign = 3;
    if (!parse_unsigned(text + sign, text + length, mark, sign > 0, value))
        return false;
    *value *= signs[negative];
    return true;
}

bool decimal_is_ambiguous(const char *text, size_t length) {
    const char *end = text + length;
    while (text < end && !is_digit(*text) && *text != '.' && *text != ',')
        text++;
    uint64_t ignored = 0;
    const char *mark = take_digits(text, end, &ignored);
    return mark > text && mark - text <= 3 && *text != '0' && end - mark == 4 && (*mark == '.' || *mark == ',') &&
           take_digits(mark + 1, end, &ignored) == end;
}

const char *decimal_text(Arena *arena, double value) {
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    return arena_format(arena, "%s", text);
}

char *decimal_print_float(float value, char *text) {
    enum { DIGITS = 9 };
    const double size = fabsf(value);
    if (!(size > 1e-13 && size < 1e8))
        return text + snprintf(text, DECIMAL_FLOAT_BYTES, "%.9g", value);
    /* From the binary exponent comes the decimal one, or one less. */
    int exponent = (int)floor(ilogb(size) * 0.30102999566398120);
    exponent += rint(size * tens[DIGITS - 1 - exponent]) >= tens[DIGITS];
    uint32_t whole = (uint32_t)rint(size * tens[DIGITS - 1 - exponent]);
    char digits[DIGITS];
    for (int i = DIGITS - 1; i >= 0; i--, whole /= 10)
        digits[i] = (char)('0' + whole % 10);
    int count = DIGITS;
    while (digits[count - 1] == '0')
        count--;

    const int before_point = exponent < -4 ? 1 : exponent + 1;
    if (value < 0)
        *text++ = '-';
    for (int i = min_int(before_point - 1, 0); i < max_int(count, before_point); i++) {
        if (i == before_point)
            *text++ = '.';
        *text++ = (char)(i < 0 ? '0' : digits[i]);
    }
    if (exponent < -4) {
        const char tail[] = {'e', '-', (char)('0' - exponent / 10), (char)('0' - exponent % 10)};
        memcpy(text, tail, sizeof tail);
        text += sizeof tail;
    }
    return text;
}
