/* Recursive descent over
 *
 *     sum     = product {("+" | "-") product}
 *     product = signed {("*" | "/") signed}
 *     signed  = ("+" | "-") signed | atom [("^" | "**") signed]
 *     atom    = number | name ["(" sum {"," sum} ")"] | "(" sum ")"
 */
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/numeric.h"
#include "expr/graph.h"

typedef struct {
    const char *name;
    Op op;
    double inner, outer; /* outer * op(inner * arguments) */
} Builtin;

static const Builtin builtins[] = {
    {"dx", OP_DX, 1, 1},     {"dy", OP_DY, 1, 1},     {"exp", OP_EXP, 1, 1},   {"log", OP_LOG, 1, 1},
    {"sqrt", OP_SQRT, 1, 1}, {"abs", OP_ABS, 1, 1},   {"step", OP_STEP, 1, 1}, {"sin", OP_SIN, 1, 1},
    {"cos", OP_COS, 1, 1},   {"tan", OP_TAN, 1, 1},   {"atan", OP_ATAN, 1, 1}, {"sinh", OP_SINH, 1, 1},
    {"cosh", OP_COSH, 1, 1}, {"tanh", OP_TANH, 1, 1}, {"erf", OP_ERF, 1, 1},   {"log10", OP_LOG, 1, M_LOG10E},
    {"max", OP_MAX, 1, 1},   {"min", OP_MAX, -1, -1}};

static const char digits[] = "0123456789";

typedef struct {
    Arena *scratch;
    Graph *graph;
    const Symbol *symbols;
    int symbol_count, depth;
    const char *text, *at;
    Error *error;
} Parser;

static const Builtin *find_builtin(const char *name) {
    for (int i = 0; i < COUNT_OF(builtins); i++)
        if (strcmp(builtins[i].name, name) == 0)
            return &builtins[i];
    return NULL;
}

bool expr_is_reserved(const char *name) {
    return find_builtin(name) || strcmp(name, "pi") == 0;
}

static bool continues_character(char c) {
    return ((unsigned char)c & 0xC0) == 0x80;
}

/* Puts the column of `place` before the message. */
static Status refuse(const Parser *parser, const char *place, const char *message) {
    int column = 1;
    for (const char *c = parser->text; c < place; c++)
        column += !continues_character(*c);
    return BAD_INPUT(parser->error, "column %d: %s", column, message);
}
#define REFUSE(parser, place, ...) refuse(parser, place, arena_format((parser)->scratch, __VA_ARGS__))

static Status refuse_next(const Parser *parser, const char *expected) {
    if (!*parser->at)
        return REFUSE(parser, parser->at, "expected %s, but the expression ends", expected);
    int length = 1;
    while (continues_character(parser->at[length]))
        length++;
    return REFUSE(parser, parser->at, "expected %s, but found '%.*s'", expected, length, parser->at);
}

/* Passes over blanks, and then over `token` if that is next. */
static bool accept(Parser *parser, const char *token) {
    parser->at += strspn(parser->at, " \t\r\n");
    const bool found = strncmp(parser->at, token, strlen(token)) == 0;
    parser->at += found ? strlen(token) : 0;
    return found;
}

static Status expect(Parser *parser, const char *token, const char *expected) {
    return accept(parser, token) ? STATUS_OK : refuse_next(parser, expected);
}

static Status build(Parser *parser, const char *place, Op op, Expr a, Expr b, Expr *expr) {
    if (op == OP_DIVIDE && expr_equals(parser->graph, b, 0))
        return refuse(parser, place, "division by zero");
    *expr = expr_apply(parser->graph, op, a, b);
    if (!isfinite(graph_node(parser->graph, *expr).value))
        return refuse(parser, place, "the result is not a finite number");
    return STATUS_OK;
}

static Status parse_number(Parser *parser, Expr *expr) {
    const char *start = parser->at;
    char *end;
    /* A host program's locale must not change what a point means. */
    const locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    const double value = strtod_l(start, &end, plain);
    freelocale(plain);
    if (end == start || strcspn(start, "xX") < (size_t)(end - start))
        return refuse(parser, start, "this is not a decimal number");
    if (!isfinite(value))
        return refuse(parser, start, "this number is too large");
    parser->at = end;
    *expr = expr_constant(parser->graph, value);
    return STATUS_OK;
}

static Status parse_sum(Parser *parser, Expr *expr);

static Status parse_builtin(Parser *parser, const char *place, const Builtin *builtin, Expr *expr) {
    const int axis = (int)builtin->op - OP_DX;
    if (op_is_derivative(builtin->op) && (axis >= parser->symbol_count || parser->symbols[axis].kind != SYMBOL_AXIS))
        return REFUSE(parser, place, "%s() needs an axis that the domain does not have", builtin->name);
    Expr operands[2] = {NO_EXPR, NO_EXPR};
    for (int i = 0; i < (builtin->op >= OP_ADD ? 2 : 1); i++) {
        TRY(i == 0 ? expect(parser, "(", "'(' after the function's name")
                   : expect(parser, ",", "',' and a second argument"));
        TRY(parse_sum(parser, &operands[i]));
        operands[i] = expr_scale(parser->graph, builtin->inner, operands[i]);
    }
    TRY(expect(parser, ")", "an operator or ')'"));
    TRY(build(parser, place, builtin->op, operands[0], operands[1], expr));
    *expr = expr_scale(parser->graph, builtin->outer, *expr);
    return STATUS_OK;
}

/* A symbol may be followed by exactly its own arguments, in any order. */
static Status parse_own_arguments(Parser *parser, const char *place, const Symbol *symbol) {
    if (symbol->arity == 0)
        return REFUSE(parser, place, "'%s' takes no arguments; write '*' for a product", symbol->name);
    unsigned seen = 0;
    int count = 0;
    do {
        Expr argument = NO_EXPR;
        TRY(parse_sum(parser, &argument));
        for (int i = 0; i < symbol->arity; i++)
            seen |= (unsigned)(argument == expr_symbol(parser->graph, symbol->arguments[i])) << i;
        count++;
    } while (accept(parser, ","));
    if (count != symbol->arity || seen != (1U << symbol->arity) - 1)
        return REFUSE(parser, place, "'%s' takes only its declared arguments; write it bare, and '*' for a product",
                      symbol->name);
    return expect(parser, ")", "')'");
}

static Status refuse_name(const Parser *parser, const char *place, const char *name, bool called) {
    Nearest nearest = {.wanted = name};
    for (int i = 0; called && i < COUNT_OF(builtins); i++)
        nearest_offer(&nearest, builtins[i].name);
    for (int s = 0; s < parser->symbol_count; s++)
        if (!called || parser->symbols[s].kind == SYMBOL_FUNCTION)
            nearest_offer(&nearest, parser->symbols[s].name);
    if (!called)
        nearest_offer(&nearest, "pi");
    return REFUSE(parser, place, "unknown %s '%.64s'; the nearest known one is '%s'", called ? "function" : "name",
                  name, nearest.best);
}

/* Letters of other scripts count, but not the punctuation and mathematical signs from U+2000 to U+2FFF. */
static bool is_letter(char c) {
    const unsigned char byte = (unsigned char)c;
    return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (byte > 0xC2 && byte != 0xE2);
}

static bool is_digit(char c) {
    return c && strchr(digits, c);
}

static Status parse_name(Parser *parser, Expr *expr) {
    const char *place = parser->at;
    while (is_letter(*parser->at) || is_digit(*parser->at) || continues_character(*parser->at))
        parser->at++;
    const char *name = arena_format(parser->scratch, "%.*s", (int)(parser->at - place), place);
    const Builtin *builtin = find_builtin(name);
    if (builtin)
        return parse_builtin(parser, place, builtin, expr);
    if (strcmp(name, "pi") == 0) {
        *expr = expr_constant(parser->graph, M_PI);
        return STATUS_OK;
    }
    const bool called = accept(parser, "(");
    for (int s = 0; s < parser->symbol_count; s++)
        if (strcmp(parser->symbols[s].name, name) == 0) {
            *expr = expr_symbol(parser->graph, s);
            return called ? parse_own_arguments(parser, place, &parser->symbols[s]) : STATUS_OK;
        }
    return refuse_name(parser, place, name, called);
}

static Status parse_atom(Parser *parser, Expr *expr) {
    if (accept(parser, "(")) {
        TRY(parse_sum(parser, expr));
        return expect(parser, ")", "an operator or ')'");
    }
    if (is_digit(*parser->at) || *parser->at == '.')
        return parse_number(parser, expr);
    return is_letter(*parser->at) ? parse_name(parser, expr) : refuse_next(parser, "a number, a name or '('");
}

static Status parse_signed(Parser *parser, Expr *expr) {
    if (parser->depth++ > MAX_EXPR_NESTING)
        return REFUSE(parser, parser->at, "the expression is nested more than %d deep", MAX_EXPR_NESTING);
    const bool negative = accept(parser, "-");
    if (negative || accept(parser, "+")) {
        TRY(parse_signed(parser, expr));
        *expr = expr_scale(parser->graph, negative ? -1 : 1, *expr);
    } else {
        TRY(parse_atom(parser, expr));
        if (accept(parser, "^") || accept(parser, "**")) {
            const char *place = parser->at - 1;
            Expr exponent = NO_EXPR;
            TRY(parse_signed(parser, &exponent));
            TRY(build(parser, place, OP_POWER, *expr, exponent, expr));
        }
    }
    parser->depth--;
    return STATUS_OK;
}

/* Operands joined from the left by the two operations whose signs are given. */
static Status parse_chain(Parser *parser, Status (*operand)(Parser *, Expr *), const char *first, const char *second,
                          Op first_op, Expr *expr) {
    TRY(operand(parser, expr));
    while (accept(parser, first) || accept(parser, second)) {
        const char *place = parser->at - 1;
        Expr right = NO_EXPR;
        TRY(operand(parser, &right));
        TRY(build(parser, place, *place == *first ? first_op : (Op)(first_op + 1), *expr, right, expr));
    }
    return STATUS_OK;
}

static Status parse_product(Parser *parser, Expr *expr) {
    return parse_chain(parser, parse_signed, "*", "/", OP_MULTIPLY, expr);
}

static Status parse_sum(Parser *parser, Expr *expr) {
    return parse_chain(parser, parse_product, "+", "-", OP_ADD, expr);
}

static Status parse_whole(Parser *parser, bool equation, Expr *expr) {
    if (strlen(parser->text) > MAX_EXPR_LENGTH)
        return REFUSE(parser, parser->text + MAX_EXPR_LENGTH, "the expression is longer than the limit of %d bytes",
                      MAX_EXPR_LENGTH);
    TRY(parse_sum(parser, expr));
    if (equation) {
        Expr right = NO_EXPR;
        TRY(expect(parser, "=", "an operator or '='"));
        const char *place = parser->at - 1;
        TRY(parse_sum(parser, &right));
        TRY(build(parser, place, OP_SUBTRACT, *expr, right, expr));
    }
    return *parser->at ? refuse_next(parser, "an operator, such as '*', or the end") : STATUS_OK;
}

static Status parse(Graph *graph, const char *text, bool equation, Expr *expr, Error *error) {
    Parser parser = {.scratch = arena_create(), .graph = graph, .text = text, .at = text, .error = error};
    parser.symbol_count = graph_symbols(graph, &parser.symbols);
    const Status status = parse_whole(&parser, equation, expr);
    arena_destroy(parser.scratch);
    return status;
}

Status expr_parse(Graph *graph, const char *text, Expr *expr, Error *error) {
    return parse(graph, text, false, expr, error);
}

Status expr_parse_equation(Graph *graph, const char *text, Expr *residual, Error *error) {
    return parse(graph, text, true, residual, error);
}
