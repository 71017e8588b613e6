#pragma once
#include <stdlib.h>
#define TUNE(name, fallback) (getenv("T_" name) ? strtod(getenv("T_" name), NULL) : (fallback))
