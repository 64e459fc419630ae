/* Any CPython: what it is, and our modules built for it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define MODULE_RUNNER "objbench_runner"

typedef struct interpreter {
    /* Absolute. It is the executable behind a wrapper, but a virtual environment's link stays. */
    char *path;
    /* "3.14.8", and "PGO, LTO, static (main, Dec  1 2026, 10:00:00) [GCC 14.3.0]". */
    char *version, *build;
    int minor;
    bool free_threaded, debug, has_pymalloc, has_mimalloc;
    /* As in sys.abiflags. */
    char *abi_flags;
    /* The folders of Python.h and pyconfig.h, and a digest of the headers: NULL if they are not
     * installed. */
    char *headers, *config_headers, *abi;
    /* For LD_LIBRARY_PATH, when it is a shared build still in its tree; else NULL. */
    char *library_path;
} interpreter;

/* `python` is a path or a name on PATH. Fails, as bad input, unless it is CPython 3.12 to 3.15. */
interpreter *interpreter_describe(const char *python, GError **error);
void interpreter_free(interpreter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(interpreter, interpreter_free)

/* Adds what the interpreter needs to start. Takes over `environment`, as g_environ_setenv does. */
GStrv interpreter_environment(const interpreter *self, GStrv environment);

/* The path of one of our modules for this interpreter. `name` is a target of harness/python, such
 * as "objbench-recorder"; `prefix` is an install of objbench, or NULL for ours. The module is the
 * installed one if that fits, and otherwise is compiled on first use and cached. */
char *interpreter_module(const interpreter *self, const char *prefix, const char *name,
                         GError **error);

/* The same, for interpreters that are timed against each other: every module that this gives comes
 * from one compiler with one set of flags. */
char *interpreter_module_alike(const interpreter *self, const char *prefix, const char *name,
                               GError **error);
