/* A thread is loading while a loader is on its stack. That can change only with the running frame.
 */
#include "imports.h"

const PyCodeObject *imports_loaders[IMPORTS_LOADERS];
RECORDER_THREAD_LOCAL bool imports_loading;
/* Where this thread was last seen loading. */
static RECORDER_THREAD_LOCAL const cpython_frame *last_frame;
static RECORDER_THREAD_LOCAL const PyCodeObject *last_code;

void imports_start(void) {
    emit(RECORD_IMPORTING, NULL, imports_loading = true, 0);
}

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
    if (frame == last_frame && code == last_code)
        return;
    bool loading = !Py_IsInitialized() || is_loading(frame);
    if (loading != imports_loading)
        emit(RECORD_IMPORTING, NULL, imports_loading = loading, 0);
    last_frame = loading ? frame : NULL;
    last_code = code;
}
