/* A library that loads well and replaces nothing. */
int no_malloc_here(void) {
    return 0;
}
