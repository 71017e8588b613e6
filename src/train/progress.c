#include "train/progress.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/numeric.h"

enum { WIDEST_BAR = 30, NARROWEST_BAR = 5, USUAL_COLUMNS = 80 };

Duration duration_of(double seconds) {
    Duration duration;
    const long whole = lround(seconds);
    if (seconds < 9.95)
        snprintf(duration.text, sizeof duration.text, "%.2g s", seconds);
    else if (whole < 100)
        snprintf(duration.text, sizeof duration.text, "%ld s", whole);
    else if (whole < 3600)
        snprintf(duration.text, sizeof duration.text, "%ld min %02ld s", whole / 60, whole % 60);
    else
        snprintf(duration.text, sizeof duration.text, "%ld h %02ld min", whole / 3600, whole / 60 % 60);
    return duration;
}

static int terminal_columns(FILE *log) {
    if (!log || !isatty(fileno(log)))
        return 0;
    struct winsize size;
    return ioctl(fileno(log), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS;
}

Progress progress_start(FILE *log, int first_step, int last_step) {
    return (Progress){log, terminal_columns(log), first_step, last_step, .start = MPI_Wtime()};
}

static void draw_bar(Progress *progress, double share, const char *text, int length) {
    const int room = progress->columns - 1, width = min_int(WIDEST_BAR, room - length - 3);
    char bar[WIDEST_BAR + 1] = "";
    for (int i = 0; i < width; i++)
        bar[i] = i < (int)(share * width) ? '#' : '-';
    if (width >= NARROWEST_BAR)
        fprintf(progress->log, "\r[%s] %s\033[K", bar, text);
    else
        fprintf(progress->log, "\r%.*s\033[K", room, text);
    progress->drawn = true;
}

void progress_update(Progress *progress, int step, const StepResult *result, double now) {
    if (!progress->log || (now < progress->next && step != progress->last_step))
        return;
    const double elapsed = now - progress->start, rate = (step - progress->first_step) / fmax(elapsed, 1e-9);
    char text[200];
    const int length = snprintf(text, sizeof text, "step %d/%d  loss G %.3g D %.3g  %.*f steps/s  %s left", step,
                                progress->last_step, result->generator_loss, result->critic_loss, rate < 100 ? 2 : 0,
                                rate, duration_of((progress->last_step - step) / rate).text);
    if (progress->columns)
        draw_bar(progress, (double)step / progress->last_step, text, length);
    else
        fprintf(progress->log, "%s\n", text);
    fflush(progress->log);
    progress->next = now + (progress->columns ? 0.1 : fmin(fmax(elapsed / 4, 1), 120));
}

void progress_end(Progress *progress) {
    if (progress->drawn)
        fputc('\n', progress->log);
    progress->drawn = false;
}
