#include "base/random.h"

#include <Random123/philox.h>
#include <string.h>

void random_words(Stream stream, uint64_t index, uint32_t block, uint32_t words[4]) {
    const philox4x32_key_t key = {{stream.seed, (uint32_t)stream.group << 16 | stream.iteration}};
    const philox4x32_ctr_t counter = {
        {(uint32_t)index, (uint32_t)(index >> 32) << 8 | (uint32_t)stream.purpose, block, stream.step}};
    const philox4x32_ctr_t drawn = philox4x32(counter, key);
    memcpy(words, drawn.v, sizeof drawn.v);
}

double random_uniform(Stream stream, uint64_t index, uint32_t block) {
    uint32_t words[4];
    random_words(stream, index, block, words);
    return (words[0] + 0.5) * 0x1p-32;
}

void random_permutation(Stream stream, uint32_t block, int count, int *order) {
    uint32_t words[4];
    for (int i = 0; i < count; i++) {
        if (i % 4 == 0)
            random_words(stream, (uint64_t)i / 4, block, words);
        const int j = (int)((uint64_t)words[i % 4] * (uint64_t)(i + 1) >> 32);
        order[i] = i;
        order[i] = order[j];
        order[j] = i;
    }
}
