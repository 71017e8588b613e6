#include "kernels/packed.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/isa.h"

static bool is_asked_for(const char *kind) {
    const char *asked = getenv("PIGAN_PRODUCT");
    return asked && strcmp(asked, kind) == 0;
}

PackedKind packed_kind(Precision precision) {
    if (precision == PRECISION_FP64 || is_asked_for("libraries"))
        return PACKED_NONE;
    if (precision == PRECISION_BF16 && is_asked_for("emulated-bf16"))
        return PACKED_EMULATED_BF16;
    if (precision == PRECISION_BF16 && isa_has_bf16())
        return PACKED_BF16;
    return isa_has_spare_adders() ? PACKED_WINOGRAD : PACKED_NONE;
}

Packed *packed_create(Arena *arena, Precision precision, int inputs, int outputs) {
    const PackedKind kind = packed_kind(precision);
    if (kind == PACKED_NONE || min_int(inputs, outputs) < PACKED_SMALLEST)
        return NULL;
    if (kind == PACKED_WINOGRAD)
        return max_int(inputs, outputs) <= WINOGRAD_LARGEST ? winograd_create(arena, inputs, outputs) : NULL;
    return bf16_create(arena, kind == PACKED_BF16, inputs, outputs);
}
