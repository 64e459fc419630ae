/* A thread is loading while a loader is on its stack. That can change only with the running frame.
 */
#include "imports.h"

const PyCodeObject *imports_loaders[IMPORTS_LOADERS];
RECORDER_THREAD_LOCAL const cpython_frame *imports_last_frame;
static RECORDER_THREAD_LOCAL const PyCodeObject *last_code;

/* The first copies count. Their modules keep them alive. */
void imports_meet_code(const PyCodeObject *code) {
    if (imports_loaders[1] == NULL && !imports_is_loader(code) && cpython_code_loads_modules(code))
        imports_loaders[imports_loaders[0] != NULL] = code;
}

static bool is_loading(const cpython_frame *frame) {
    for (; frame != NULL; frame = cpython_calling_frame(frame)) {
        const PyCodeObject *code = cpython_frame_code(frame);
        if (code != NULL && imports_is_loader(code))
            return true;
    }
    return false;
}

void imports_look_again(const cpython_frame *frame, const PyCodeObject *code) {
    if (frame == imports_last_frame && code == last_code)
        return;
    bool loading = is_loading(frame);
    if (loading != (imports_last_frame != NULL))
        emit(RECORD_IMPORTING, NULL, loading, 0);
    imports_last_frame = loading ? frame : NULL;
    last_code = code;
}
