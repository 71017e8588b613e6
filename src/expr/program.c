#include "expr/program.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/isa.h"
#include "kernels/vector.h"

enum { BLOCK = 256 };

/* Operands and results are slots: first the inputs, then constants and registers. */
typedef struct {
    Op op;
    int a, b, result;
    uint64_t serves; /* output_bit() of each output that needs it */
} Instruction;

struct Program {
    int input_count, output_count, instruction_count;
    Instruction *instructions;
    int *output_slots;
    const double **slots;
    double *blocks; /* [slots past the inputs][BLOCK] */
};

static uint64_t output_bit(int output) {
    return (uint64_t)1 << min_int(output, 63);
}

/* What the compiler knows of each node of its walk. */
typedef struct {
    int slot, last_use;
    uint64_t serves;
} Value;

static void find_uses(const Graph *graph, const Walk *walk, const Expr *outputs, int output_count, Value *values) {
    for (int o = 0; o < output_count; o++) {
        values[walk->position[outputs[o]]].serves |= output_bit(o);
        values[walk->position[outputs[o]]].last_use = walk->count;
    }
    for (int i = walk->count - 1; i >= 0; i--) {
        const Node node = graph_node(graph, walk->nodes[i]);
        const Expr operands[] = {node.a, node.b};
        for (int o = 0; o < 2 && operands[o] != NO_EXPR; o++) {
            Value *operand = &values[walk->position[operands[o]]];
            operand->serves |= values[i].serves;
            operand->last_use = max_int(operand->last_use, i);
        }
        if (node.a == NO_EXPR)
            values[i].last_use = walk->count;
    }
}

/* Writes the instructions, reusing each register after its last use. Returns the number of slots. */
static int emit(Program *program, const Graph *graph, const Walk *walk, Value *values, int *spare) {
    int slots = program->input_count, spares = 0;
    for (int i = 0; i < walk->count; i++) {
        const Node node = graph_node(graph, walk->nodes[i]);
        if (node.op == OP_CONSTANT)
            values[i].slot = slots++;
        if (node.a == NO_EXPR)
            continue;
        const Value *a = &values[walk->position[node.a]], *b = node.b == NO_EXPR ? a : &values[walk->position[node.b]];
        if (a->last_use == i)
            spare[spares++] = a->slot;
        if (b != a && b->last_use == i)
            spare[spares++] = b->slot;
        values[i].slot = spares ? spare[--spares] : slots++;
        program->instructions[program->instruction_count++] =
            (Instruction){node.op, a->slot, b->slot, values[i].slot, values[i].serves};
    }
    return slots;
}

static double *block_of(const Program *program, int slot) {
    return program->blocks + (size_t)(slot - program->input_count) * BLOCK;
}

Program *program_create(Arena *arena, const Graph *graph, const Expr *inputs, int input_count, const Expr *outputs,
                        int output_count) {
    Arena *scratch = arena_create();
    const Walk walk = graph_walk(scratch, graph, outputs, output_count, false);
    Value *values = NEW(scratch, Value, walk.count);
    for (int i = 0; i < walk.count; i++)
        for (int l = 0; l < input_count && graph_node(graph, walk.nodes[i]).op == OP_LEAF; l++)
            values[i].slot = inputs[l] == walk.nodes[i] ? l : values[i].slot;
    find_uses(graph, &walk, outputs, output_count, values);

    Program *program = NEW(arena, Program, 1);
    *program = (Program){.input_count = input_count,
                         .output_count = output_count,
                         .instructions = NEW(arena, Instruction, walk.count),
                         .output_slots = NEW(arena, int, output_count)};
    const int slots = emit(program, graph, &walk, values, NEW(scratch, int, walk.count));
    program->slots = NEW(arena, const double *, slots);
    program->blocks = NEW(arena, double, (size_t)(slots - input_count) * BLOCK);
    for (int s = input_count; s < slots; s++)
        program->slots[s] = block_of(program, s);
    for (int i = 0; i < walk.count; i++)
        if (graph_node(graph, walk.nodes[i]).op == OP_CONSTANT)
            vector_fill(BLOCK, graph_node(graph, walk.nodes[i]).value, block_of(program, values[i].slot));
    for (int o = 0; o < output_count; o++)
        program->output_slots[o] = values[walk.position[outputs[o]]].slot;
    arena_destroy(scratch);
    return program;
}

/* Inlined with a constant `op`, so that each operation gets a loop of its own. */
INLINE void sweep(Op op, size_t count, const double *a, const double *b, double *y) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        y[i] = op == OP_ADD        ? a[i] + b[i]
               : op == OP_SUBTRACT ? a[i] - b[i]
               : op == OP_MULTIPLY ? a[i] * b[i]
               : op == OP_DIVIDE   ? a[i] / b[i]
               : op == OP_SQRT     ? sqrt(a[i])
                                   : fabs(a[i]);
}

/* Functions of the coordinates repeat their operands from one sample to the next, so those are computed once. */
static void call_library(Op op, size_t count, const double *a, const double *b, double *y) {
    for (size_t i = 0; i < count;) {
        const double first = a[i], second = b[i], value = op_apply(op, first, second);
        do
            y[i++] = value;
        while (i < count && a[i] == first && b[i] == second);
    }
}

INLINE void execute(Op op, size_t count, const double *a, const double *b, double *y) {
    if (op == OP_MULTIPLY)
        sweep(OP_MULTIPLY, count, a, b, y);
    else if (op == OP_ADD)
        sweep(OP_ADD, count, a, b, y);
    else if (op == OP_SUBTRACT)
        sweep(OP_SUBTRACT, count, a, b, y);
    else if (op == OP_DIVIDE)
        sweep(OP_DIVIDE, count, a, b, y);
    else if (op == OP_SQRT)
        sweep(OP_SQRT, count, a, b, y);
    else if (op == OP_ABS)
        sweep(OP_ABS, count, a, b, y);
    else if (op == OP_EXP)
        vector_exp(count, a, y);
    else
        call_library(op, count, a, b, y);
}

VECTORISED static void run_block(const Program *program, size_t first, size_t count, uint64_t wanted,
                                 const double *weight, double *const *outputs) {
    for (int n = 0; n < program->instruction_count; n++) {
        const Instruction *next = &program->instructions[n];
        if (next->serves & wanted)
            execute(next->op, count, program->slots[next->a], program->slots[next->b], block_of(program, next->result));
    }
    for (int o = 0; o < program->output_count; o++) {
        if (!outputs[o])
            continue;
        const double *value = program->slots[program->output_slots[o]];
        double *y = outputs[o] + first;
        if (weight) {

#pragma omp simd
            for (size_t i = 0; i < count; i++)
                y[i] += weight[first + i] * value[i];
        } else {
            memmove(y, value, count * sizeof *y);
        }
    }
}

void program_run(Program *program, size_t count, const double *const *inputs, const double *weight,
                 double *const *outputs) {
    uint64_t wanted = 0;
    for (int o = 0; o < program->output_count; o++)
        wanted |= outputs[o] ? output_bit(o) : 0;
    for (size_t first = 0; first < count; first += BLOCK) {
        for (int l = 0; l < program->input_count; l++)
            program->slots[l] = inputs[l] + first;
        run_block(program, first, count - first < BLOCK ? count - first : BLOCK, wanted, weight, outputs);
    }
}
