/* Paths and snapshots drawn from a model for the measures. They do not depend on the number of ranks. */
#pragma once

#include "model/plan.h"
#include "stats/excerpt.h"
#include "stats/survey.h"

/* What a draw is for. Each has its own random numbers. */
typedef enum { DRAW_SURVEY, DRAW_TRUTH_SURVEY, DRAW_EXAMPLES, DRAW_VALIDATION, DRAW_VERDICT, DRAW_SET } DrawKind;

Stream draw_stream(const Problem *problem, DrawKind kind, int group, int repeat);

/* A plan whose rows are the points of each panel in turn. If `truth`, a symbol that has no true value reads zero. */
Status panels_plan(Arena *arena, const Model *model, Panels panels, bool truth, Plan **plan, Error *error);

/* Whether the run file gives a symbol's true value, or, for the unknown, those of all that determines it. */
bool truth_knows(const Problem *problem, int symbol);

/* The statistics of `paths` Halton paths of a plan from panels_plan(), shared among the ranks. Collective. */
Survey survey_take(Arena *arena, const Context *context, const Model *model, Plan *plan, Panels panels, Stream stream,
                   int paths, bool second_order);

/* Draws `rows` snapshots of what a group's sensors would read, their own noise included. One whose solve fails is drawn
 * again, and is NaN if that does not help. Collective. */
Status snapshots_draw(Arena *arena, Context *context, const Model *model, int group, const Sensors *sensors,
                      Stream stream, int rows, Excerpt *snapshots);
