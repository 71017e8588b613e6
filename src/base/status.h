/* How library code reports failure: a status, which is also the program's exit status, and one message. */
#pragma once

typedef enum { STATUS_OK = 0, STATUS_FAILED = 1, STATUS_BAD_INPUT = 2, STATUS_STOPPED = 75 } Status;

/* One line that gives the file, the place, the cause and the remedy. */
typedef struct {
    char text[1024];
} Error;

/* Replaces the message. The arguments may include the old message, to put a place before it. */
void error_set(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Set the message and give the status: `return BAD_INPUT(error, "%s: no such file", path);`. */
#define BAD_INPUT(error, ...) (error_set(error, __VA_ARGS__), STATUS_BAD_INPUT)
#define FAILURE(error, ...) (error_set(error, __VA_ARGS__), STATUS_FAILED)

/* Passes a failure to the caller. Clean-up is never skipped, because arenas own all resources. */
#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        const Status tried = (call);                                                                                   \
        if (tried != STATUS_OK)                                                                                        \
            return tried;                                                                                              \
    } while (0)
