/* Tells objbench when a thread begins and ceases to load a module. All need the emitter's lock. */
#pragma once

#include "hooks.h"

enum { IMPORTS_LOADERS = 2 };

#pragma GCC visibility push(hidden)

/* The functions that load modules, as far as they have been met. Each allocates before it loads. */
extern const PyCodeObject *imports_loaders[IMPORTS_LOADERS];
extern RECORDER_THREAD_LOCAL bool imports_loading;

/* The interpreter's start-up counts as loading. */
void imports_start(void);
void imports_meet_code(const PyCodeObject *code);
void imports_look_again(const cpython_frame *frame, const PyCodeObject *code);

#pragma GCC visibility pop

static inline bool imports_is_loader(const PyCodeObject *code) {
    return code == imports_loaders[0] || code == imports_loaders[1];
}

/* Before each record that has a line, with the frame that is running. */
static inline void imports_follow(const cpython_frame *frame, const PyCodeObject *code) {
    if (imports_loading || imports_is_loader(code))
        imports_look_again(frame, code);
}
