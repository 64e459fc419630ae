/* Passes for the Python whose version is in the environment. */
#include <stdio.h>
#include <stdlib.h>

const char *Py_GetVersion(void) {
    return getenv("VERSION");
}

int main(void) {
    return puts("the program ran") == EOF;
}
