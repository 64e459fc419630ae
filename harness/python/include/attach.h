/* How our code gets into an unmodified interpreter. The harness puts ATTACH_LIBRARY first in
 * LD_PRELOAD and a plug-in's path in ATTACH_PLUGIN_VARIABLE. The library passes through wrappers
 * such as env or a shell script. In a Python it takes both out of the environment, so that
 * subprocesses run untouched, and loads the plug-in before main: the one named, or the same one
 * compiled for that interpreter. */
#pragma once

#define ATTACH_LIBRARY "objbench-attach.so"
/* The recorder's further library, which comes and goes with the first; see recorder/interpose.h. */
#define INTERPOSE_LIBRARY "objbench-interpose.so"
#define ATTACH_PLUGIN_VARIABLE "OBJBENCH_PLUGIN"
/* When this is set, both stay for the subprocesses, and a Python that we cannot serve runs on. */
#define ATTACH_FOLLOW_VARIABLE "OBJBENCH_FOLLOW"

/* A Python that we cannot serve says so and exits with this, before the program runs. */
enum { ATTACH_REFUSED_STATUS = 2 };

/* Every plug-in defines this. The interpreter is not initialised yet; see interpreter_watch. */
__attribute__((visibility("default"))) void objbench_plugin_load(void);
