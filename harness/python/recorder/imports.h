/* Tells objbench when a thread begins and ceases to load a module. All need the emitter's lock. */
#pragma once

#include "hooks.h"

enum { IMPORTS_LOADERS = 2 };

#pragma GCC visibility push(hidden)

/* The functions that load modules, as far as they have been met. Each allocates before it loads. */
extern const PyCodeObject *imports_loaders[IMPORTS_LOADERS];
/* The frame in which this thread was last seen loading; NULL if it is not loading. */
extern RECORDER_THREAD_LOCAL const cpython_frame *imports_last_frame;

void imports_meet_code(const PyCodeObject *code);
void imports_look_again(const cpython_frame *frame, const PyCodeObject *code);

#pragma GCC visibility pop

static inline bool imports_is_loader(const PyCodeObject *code) {
    return code == imports_loaders[0] || code == imports_loaders[1];
}

/* Before each record that has a line, with the frame that is running. */
static inline void imports_follow(const cpython_frame *frame, const PyCodeObject *code) {
    if (imports_last_frame != NULL || imports_is_loader(code))
        imports_look_again(frame, code);
}
