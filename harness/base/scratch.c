#include "scratch.h"

#include <ftw.h>
#include <stdio.h>

enum { OPEN_FOLDERS = 16 };

char *scratch_folder_new(GError **error) {
    g_autofree char *path = g_dir_make_tmp("objbench-XXXXXX", error);
    return path != NULL ? g_canonicalize_filename(path, NULL) : NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void scratch_folder_remove(char *path) {
    if (path != NULL)
        nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    g_free(path);
}
