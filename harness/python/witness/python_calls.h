/* The witness links no Python, and calls by name what has not changed since 3.9. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct python_object python_object;

typedef struct method_definition {
    const char *name;
    python_object *(*call)(python_object *self, python_object *const *arguments, long count);
    int flags;
    const char *doc;
} method_definition;

enum { METHOD_WITH_ARRAY = 0x80 };

static inline void *python(const char *name) {
    void *address = dlsym(RTLD_DEFAULT, name);
    /* The program must not find the errors of our look-ups. */
    dlerror();
    return address;
}

/* Calls a function of the C API that takes pointers and returns an object. */
#define PYTHON_1(name, a) ((python_object * (*)(const void *)) python(name))(a)
#define PYTHON_2(name, a, b) ((python_object * (*)(const void *, const void *)) python(name))(a, b)
/* Each argument that follows the object, the name and the format is as for Py_BuildValue. */
#define PYTHON_METHOD(...)                                                                         \
    ((python_object * (*)(python_object *, const char *, const char *, ...))                       \
         python("PyObject_CallMethod"))(__VA_ARGS__)

/* Drops a result, and the exception of a call that gave none. Returns whether there was one. */
static inline bool python_drop(python_object *result) {
    if (result == NULL)
        ((void (*)(void))python("PyErr_Clear"))();
    ((void (*)(python_object *))python("Py_DecRef"))(result);
    return result != NULL;
}

/* Takes over an int. -1 if it is none. */
static inline long python_number(python_object *result) {
    long number =
        result != NULL ? ((long (*)(python_object *))python("PyLong_AsLong"))(result) : -1;
    (void)python_drop(result);
    return number;
}

static inline python_object *python_function(method_definition *definition) {
    return ((python_object * (*)(method_definition *, void *, void *, void *))
                python("PyCMethod_New"))(definition, NULL, NULL, NULL);
}

static inline python_object *python_false(void) {
    return ((python_object * (*)(long)) python("PyBool_FromLong"))(0);
}
