/* The working precision of a file named *_real.c, which is compiled once as float and once as double. */
#pragma once

#ifdef REAL_IS_DOUBLE
typedef double real;
#define REAL_NAME(name) name##_double
#else
typedef float real;
#define REAL_NAME(name) name##_float
#endif
