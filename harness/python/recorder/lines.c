/* An instruction's address stands for its line until its code object dies, so the common case is
 * two lookups in small caches. Names are read through their layouts, which allocates nothing. */
#include "lines.h"

#include "hooks.h"
#include "imports.h"

enum { FILE_ENTRIES = 1024, CALL_ENTRIES = 512, LINE_PROBES = 4, HALF = RING_LINE_ENTRIES / 2 };

/* A cache: the address of a file's name, plus 1 if it is a library's. */
static uintptr_t files[FILE_ENTRIES];
/* A cache, good while `frame` is marked: the nearest frame beneath it that is in no library. */
static struct call { const cpython_frame *frame, *caller; } calls[CALL_ENTRIES];
static PyInterpreterState *interpreter;
static unsigned announced_caller;

/* UTF-8, with the bytes that os.fsdecode escaped put back. A long name keeps its end. */
static size_t encode(PyObject *text, char bytes[TRACE_MAX_TEXT_BYTES + 1]) {
    Py_ssize_t length = PyUnicode_GET_LENGTH(text);
    Py_ssize_t most = TRACE_MAX_TEXT_BYTES / (PyUnicode_IS_ASCII(text) ? 1 : 4);
    size_t count = 0;
    for (Py_ssize_t i = length > most ? length - most : 0; i < length; i++) {
        Py_UCS4 point = PyUnicode_READ_CHAR(text, i);
        if (point < 0x80 || (point >= 0xdc80 && point <= 0xdcff)) {
            bytes[count++] = (char)(point == 0 ? '?' : point);
            continue;
        }
        int rest = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
        bytes[count++] = (char)(0xff80u >> rest | point >> 6 * rest);
        while (rest-- > 0)
            bytes[count++] = (char)(0x80 | (point >> 6 * rest & 0x3f));
    }
    bytes[count] = '\0';
    return count;
}

static bool is_in_folder(PyObject *path, const wchar_t *folder) {
    Py_ssize_t i = 0;
    while (i < PyUnicode_GET_LENGTH(path) && folder[i] != 0 &&
           PyUnicode_READ_CHAR(path, i) == (Py_UCS4)folder[i])
        i++;
    return folder[i] == 0 && i < PyUnicode_GET_LENGTH(path) && PyUnicode_READ_CHAR(path, i) == '/';
}

/* Generated code, such as a dataclass's methods, has a name in brackets. So has `python -c`. */
__attribute__((noinline)) static bool names_a_library(PyObject *file) {
    static char name[TRACE_MAX_TEXT_BYTES + 1];
    encode(file, name);
    if (name[0] == '<')
        return strncmp(name, "<stdin", 6) != 0 && strncmp(name, "<python-input", 13) != 0 &&
               (strcmp(name, "<string>") != 0 || !cpython_runs_a_command(interpreter));
    const wchar_t *stdlib = cpython_stdlib_folder(interpreter);
    return strstr(name, "/site-packages/") != NULL || strstr(name, "/dist-packages/") != NULL ||
           (stdlib != NULL && is_in_folder(file, stdlib));
}

static inline uintptr_t *file_entry(const PyObject *file) {
    return &files[((uintptr_t)file >> 4 ^ (uintptr_t)file >> 14) % FILE_ENTRIES];
}

static inline bool is_in_library(const PyCodeObject *code) {
    uintptr_t *entry = file_entry(code->co_filename), file = (uintptr_t)code->co_filename;
    if ((*entry & ~(uintptr_t)1) != file)
        *entry = file + names_a_library(code->co_filename);
    return *entry & 1;
}

/* Neighbouring instructions get neighbouring entries, and so share cache lines. */
static inline unsigned first_entry(const char *instruction, bool in_library) {
    uintptr_t address = (uintptr_t)instruction;
    uintptr_t place = (address >> 2 & 15) + ((address >> 6) * UINT64_C(0x9e3779b97f4a7c15) >> 40);
    unsigned entry = place % HALF;
    entry = entry == 0 ? 1 : entry > HALF - LINE_PROBES ? HALF - LINE_PROBES : entry;
    return entry + (in_library ? HALF : 0);
}

/* The program is a module's code that runpy runs, or that nothing calls and is not built in. */
static bool program_is_running(const cpython_frame *frame) {
    const PyCodeObject *inner = NULL;
    for (; frame != NULL; frame = cpython_calling_frame(frame)) {
        const PyCodeObject *code = cpython_frame_code(frame);
        if (code == NULL)
            continue;
        if (inner != NULL && PyUnicode_CompareWithASCIIString(code->co_name, "_run_code") == 0)
            return true;
        inner = code;
    }
    return inner != NULL && PyUnicode_CompareWithASCIIString(inner->co_name, "<module>") == 0 &&
           (!is_in_library(inner) || PyUnicode_READ_CHAR(inner->co_filename, 0) != '<');
}

__attribute__((noinline)) static unsigned add_line(const cpython_frame *frame, unsigned first) {
    static unsigned evictions;
    const void **instructions = emitter.ring->instructions;
    unsigned entry = first;
    while (entry < first + LINE_PROBES && instructions[entry] != NULL)
        entry++;
    if (entry == first + LINE_PROBES)
        entry = first + evictions++ % LINE_PROBES;
    const char *instruction = instructions[entry] = cpython_frame_instruction(frame);

    PyCodeObject *code = cpython_frame_code(frame);
    int line = PyCode_Addr2Line(code, (int)(instruction - cpython_code_instructions(code)));
    char *names = (char *)(emitter.next + 1);
    size_t count = encode(code->co_filename, names) + 1;
    count += encode(code->co_qualname, names + count) + 1;
    emit_at(entry, RECORD_LINE, NULL, 0, 0, count)->address = line < 0 ? 0 : (unsigned)line;
    emitter.next += ring_payload_records(count);
    imports_meet_code(code);
    if (!emitter.ring->program_began && program_is_running(frame))
        emitter.ring->program_began = true;
    return entry;
}

static inline unsigned find_line(const cpython_frame *frame, bool in_library) {
    const char *instruction = cpython_frame_instruction(frame);
    const void **instructions = emitter.ring->instructions;
    unsigned first = first_entry(instruction, in_library);
    for (unsigned entry = first; entry < first + LINE_PROBES; entry++)
        if (instructions[entry] == instruction)
            return entry;
    return add_line(frame, first);
}

static inline struct call *call_entry(const cpython_frame *frame) {
    return &calls[((uintptr_t)frame >> 6) % CALL_ENTRIES];
}

/* Libraries call each other dozens deep, so each frame that is passed remembers the answer. */
static inline unsigned find_caller(const cpython_frame *innermost) {
    const cpython_frame *frame = innermost, *caller = NULL;
    for (; frame != NULL; frame = cpython_calling_frame(frame)) {
        if (cpython_frame_is_marked(frame) && call_entry(frame)->frame == frame) {
            caller = call_entry(frame)->caller;
            break;
        }
        const PyCodeObject *code = cpython_frame_code(frame);
        if (code != NULL && !is_in_library(code) && cpython_frame_has_begun(frame, code)) {
            caller = frame;
            break;
        }
    }
    for (const cpython_frame *passed = innermost; CPYTHON_HAS_FRAME_MARKS && passed != frame;
         passed = cpython_calling_frame(passed))
        if (cpython_frame_code(passed) != NULL && is_in_library(cpython_frame_code(passed)) &&
            cpython_frame_mark(passed))
            *call_entry(passed) = (struct call){passed, caller};
    return caller == NULL ? 0 : find_line(caller, false);
}

unsigned lines_current(void) {
    /* By then the states of daemon threads are freed, though they may still run C code. */
    if (emitter.leaving)
        return 0;
    const PyThreadState *thread = PyThreadState_GetUnchecked();
    if (thread == NULL)
        thread = PyGILState_GetThisThreadState();
    /* We would not hear of the death of another interpreter's code. */
    if (thread == NULL || thread->interp != interpreter)
        return 0;
    const cpython_frame *frame = cpython_current_frame(thread);
    const PyCodeObject *code = NULL;
    while (frame != NULL &&
           ((code = cpython_frame_code(frame)) == NULL || !cpython_frame_has_begun(frame, code)))
        frame = cpython_calling_frame(frame);
    if (frame == NULL)
        return 0;
    bool in_library = is_in_library(code);
    unsigned caller = in_library ? find_caller(frame) : announced_caller;
    if (caller != announced_caller)
        emit_at(announced_caller = caller, RECORD_CALLER, NULL, 0, 0, 0);
    unsigned line = find_line(frame, in_library);
    imports_follow(frame, code);
    return line;
}

static int forget_code(PyCodeEvent event, PyCodeObject *code) {
    if (event != PY_CODE_EVENT_DESTROY || !emitter_lock())
        return 0;
    const char *start = cpython_code_instructions(code), *end = start + 2 * Py_SIZE(code);
    const void **instructions = emitter.ring->instructions;
    bool in_library = is_in_library(code);
    for (const char *instruction = start; instruction < end; instruction += 2) {
        unsigned first = first_entry(instruction, in_library);
        for (unsigned entry = first; entry < first + LINE_PROBES; entry++)
            if (instructions[entry] == instruction)
                instructions[entry] = NULL;
    }
    *file_entry(code->co_filename) = 0;
    emitter_unlock();
    return 0;
}

void lines_start(void) {
    interpreter = PyInterpreterState_Main();
    PyCode_AddWatcher(forget_code);
}
