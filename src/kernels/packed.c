#include "kernels/packed.h"

#include <stdlib.h>

#include "kernels/isa.h"

Bf16Support packed_bf16_support(void) {
    return getenv("PIGAN_EMULATE_BF16") ? BF16_EMULATED : isa_has_bf16() ? BF16_NATIVE : BF16_NONE;
}

Packed *packed_create(Arena *arena, bool bf16, int inputs, int outputs) {
    if (!packed_fits(inputs) || !packed_fits(outputs))
        return NULL;
    const Bf16Support support = bf16 ? packed_bf16_support() : BF16_NONE;
    if (support != BF16_NONE)
        return bf16_create(arena, support == BF16_NATIVE, inputs, outputs);
    return isa_has_spare_adders() ? winograd_create(arena, inputs, outputs) : NULL;
}

const char *packed_name(bool bf16) {
    if (bf16 && packed_bf16_support() != BF16_NONE)
        return packed_bf16_support() == BF16_NATIVE ? "bf16" : "emulated bf16";
    return isa_has_spare_adders() ? "Winograd's product" : NULL;
}
