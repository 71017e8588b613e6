/* What a fit writes for people to read. Nothing here is collective. */
#pragma once

#include "fit/fit.h"

/* Writes folder/history.csv, and folder/functions/NAME.csv for each function. */
Status fit_write_tables(Arena *arena, const Fit *fit, const char *folder, Error *error);

/* Writes folder/report.html and folder/figures/. */
Status fit_write_page(Arena *arena, const Fit *fit, const char *folder, Error *error);
