/* One job at a time in an output folder. */
#pragma once

#include "base/arena.h"
#include "parallel/context.h"

/* Creates `folder` if need be and holds it until `arena` goes, when a folder that it created and that is still empty
 * is removed again. A folder that another live job holds is bad input; a killed job holds nothing. Collective. */
Status folder_lock(Arena *arena, Context *context, const char *folder);
