#include "kernels/convert.h"

#include "kernels/isa.h"
#include "kernels/real.h"

VECTORISED void REAL_NAME(narrow)(size_t count, const double *from, real *to) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        to[i] = (real)from[i];
}

VECTORISED void REAL_NAME(widen)(size_t count, const real *from, double *to) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
}
