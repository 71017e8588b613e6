/* Which ranks host which sensor group. */
#pragma once

#include "base/arena.h"
#include "parallel/context.h"

/* Writes hosts[groups], the consecutive ranks of each group. With at least as many ranks as groups, each rank serves
 * one group and a group's number of ranks follows its cost. With fewer, each group has one rank. */
void layout_assign(int groups, const double *costs, int ranks, Range *hosts);

/* Gives each group a context over its hosts; teams[g] is NULL on the other ranks. Collective. */
Context **layout_split(Arena *arena, const Context *context, int groups, const Range *hosts);
