#include "checkout.h"

#include "child.h"
#include "errors.h"
#include "output_file.h"
#include "scratch.h"
#include "secrets.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHOWN_OUTPUT_BYTES = 4000, FILES_AT_ONCE = 500 };

#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

void checkout_source_clear(checkout_source *source) {
    g_free(source->commit);
    g_free(source->folder);
}

GString *checkout_output(const char *const *argv, const char *directory,
                         const char *const *environment, GError **error) {
    child_request request = {.argv = argv,
                             .directory = directory,
                             .environment = environment,
                             .place = CHILD_OWN_SESSION};
    g_auto(child_result) result = {0};
    g_autoptr(GError) problem = NULL;
    if (!child_run(&request, &result, &problem)) {
        (void)fail_run(error, "%s", problem->message);
        return NULL;
    }
    if (result.failure == NULL)
        return g_string_new_len(result.output->str, (gssize)result.output->len);
    /* Ninja prints a compiler's complaints on standard output, and Make on standard error. */
    const char *tail = result.output->str + result.output->len;
    tail -= MIN(result.output->len, SHOWN_OUTPUT_BYTES);
    /* A secret that is cut in two would not be recognised. */
    if (tail > result.output->str)
        tail += strcspn(tail, " \n");
    g_autofree char *both = g_strstrip(g_strconcat(tail, result.errors->str, NULL));
    g_autofree char *said = secrets_text(both);
    (void)fail_run(error, "%s %s%s%s", argv[0], result.failure, *said != '\0' ? ":\n" : "", said);
    return NULL;
}

bool checkout_run(const char *const *argv, const char *directory, const char *const *environment,
                  GError **error) {
    g_autoptr(GString) output = checkout_output(argv, directory, environment, error);
    return output != NULL;
}

static char *line_of(const char *const *argv, const char *directory, GError **error) {
    GString *output = checkout_output(argv, directory, NULL, error);
    return output != NULL ? g_strchomp(g_string_free(output, false)) : NULL;
}

/* The entries of output that ends each with a NUL. */
static GPtrArray *entries_of(const char *const *argv, const char *directory, GError **error) {
    g_autoptr(GString) output = checkout_output(argv, directory, NULL, error);
    GPtrArray *entries = output != NULL ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (gsize at = 0; output != NULL && at < output->len; at += strlen(output->str + at) + 1)
        g_ptr_array_add(entries, g_strdup(output->str + at));
    return entries;
}

char *checkout_resolve_ref(const char *ref, GError **error) {
    /* Two steps, since a suffix would become part of a ref such as :/text. */
    g_autofree char *object =
        line_of(WORDS("git", "rev-parse", "--verify", "--end-of-options", ref), NULL, error);
    if (object == NULL)
        return NULL;
    g_autofree char *commit = g_strconcat(object, "^{commit}", NULL);
    return line_of(WORDS("git", "rev-parse", "--verify", commit), NULL, error);
}

char *checkout_top(void) {
    return line_of(WORDS("git", "rev-parse", "--show-toplevel"), NULL, NULL);
}

/* Without the first option, git would rewrite the index. */
static bool has_edits(const char *untracked) {
    g_autofree char *changes = line_of(
        WORDS("git", "--no-optional-locks", "status", "--porcelain", untracked), NULL, NULL);
    return changes != NULL && *changes != '\0';
}

/* Whether HEAD has this folder. It lacks one that is ignored, or is another repository. */
static bool is_tracked(const char *folder) {
    g_autofree char *top = checkout_top();
    g_autofree char *its_top = line_of(WORDS("git", "rev-parse", "--show-toplevel"), folder, NULL);
    return top != NULL && g_strcmp0(top, its_top) == 0 &&
           checkout_run(WORDS("git", "rev-parse", "--verify", "HEAD:./"), folder, NULL, NULL);
}

static bool is_clean_checkout_of(const checkout_source *tree, const checkout_source *ref,
                                 const char *head) {
    return tree->folder != NULL && head != NULL && g_strcmp0(ref->commit, head) == 0 &&
           is_tracked(tree->folder) && !has_edits("--untracked-files=normal");
}

bool checkout_check_sides(const checkout_source *old, const checkout_source *new, char **same,
                          GPtrArray *warnings, GError **error) {
    bool has_ref = old->commit != NULL || new->commit != NULL;
    g_autofree char *head = has_ref ? checkout_resolve_ref("HEAD", NULL) : NULL;
    bool edits_left_out = old->commit != NULL && head != NULL &&
                          g_strcmp0(new->commit, head) == 0 && has_edits("--untracked-files=no");
    if (old->commit != NULL && g_strcmp0(old->commit, new->commit) == 0) {
        if (edits_left_out)
            return fail_input(error,
                              "OLD and NEW are the same commit, %.12s, and your uncommitted edits "
                              "are in neither; to gate them, name the top of the working tree as "
                              "NEW: objbench gate HEAD .",
                              head);
        *same = g_strdup_printf("OLD and NEW are the same commit, %.12s.", old->commit);
    } else if (old->folder != NULL && g_strcmp0(old->folder, new->folder) == 0) {
        *same = g_strdup("OLD and NEW are the same folder.");
    } else if (is_clean_checkout_of(old, new, head) || is_clean_checkout_of(new, old, head)) {
        *same = g_strdup_printf("The working tree has no edits, so both sides are the same commit, "
                                "%.12s.",
                                head);
    } else if (edits_left_out) {
        g_ptr_array_add(
            warnings,
            g_strdup("Your uncommitted edits are not in NEW. To include them, name the top "
                     "of the working tree, such as `.`, as NEW."));
    }
    return true;
}

/* Through an index of our own. An archive would lack what is marked export-ignore, as benchmarks
 * often are, and a worktree would be written into the repository. */
static bool export_commit(const char *repository, const char *commit, const char *into,
                          const char *index, GError **error) {
    g_auto(GStrv) with_index = g_environ_setenv(g_get_environ(), "GIT_INDEX_FILE", index, true);
    const char *const *environment = (const char *const *)with_index;
    g_autofree char *prefix = g_strconcat("--prefix=", into, "/", NULL);
    if (!output_make_folder(into, error) ||
        !checkout_run(WORDS("git", "-c", "core.splitIndex=false", "read-tree", commit), repository,
                      environment, error) ||
        !checkout_run(WORDS("git", "checkout-index", "--all", prefix), repository, environment,
                      error))
        return false;
    g_autoptr(GPtrArray) files =
        entries_of(WORDS("git", "ls-tree", "-r", "-z", commit), repository, error);
    static const char submodule[] = "160000 commit ";
    for (guint i = 0; files != NULL && i < files->len; i++) {
        if (!g_str_has_prefix(files->pdata[i], submodule))
            continue;
        g_auto(GStrv) parts = g_strsplit((char *)files->pdata[i] + strlen(submodule), "\t", 2);
        g_autofree char *inner = g_build_filename(repository, parts[1], NULL);
        g_autofree char *inner_git = g_build_filename(inner, ".git", NULL);
        g_autofree char *inner_into = g_build_filename(into, parts[1], NULL);
        if (g_file_test(inner_git, G_FILE_TEST_EXISTS) &&
            !export_commit(inner, parts[0], inner_into, index, error))
            return false;
    }
    return files != NULL;
}

/* What git tracks or would, or NULL if it knows nothing of the folder. */
static GPtrArray *source_files(const char *folder) {
    g_autoptr(GPtrArray) files = entries_of(WORDS("git", "ls-files", "-z", "--cached", "--others",
                                                  "--exclude-standard", "--deduplicate"),
                                            folder, NULL);
    for (guint i = files != NULL ? files->len : 0; i-- > 0;) {
        g_autofree char *path = g_build_filename(folder, files->pdata[i], NULL);
        struct stat status;
        if (lstat(path, &status) != 0)
            g_ptr_array_remove_index_fast(files, i);
    }
    return files != NULL && files->len > 0 ? g_steal_pointer(&files) : NULL;
}

static GPtrArray *all_but_git(const char *folder, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    GPtrArray *names = listing != NULL ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;)
        if (strcmp(name, ".git") != 0)
            g_ptr_array_add(names, g_strdup(name));
    return names;
}

/* CMake's files hold absolute paths, so building in their copy would write into the original. */
static bool remove_cmake_builds(const char *copy, GError **error) {
    g_autoptr(GPtrArray) caches =
        entries_of(WORDS("find", copy, "-name", "CMakeCache.txt", "-print0"), NULL, error);
    for (guint i = 0; caches != NULL && i < caches->len; i++) {
        g_autofree char *folder = g_path_get_dirname(caches->pdata[i]);
        g_autofree char *script = g_build_filename(folder, "CMakeLists.txt", NULL);
        const char *const made[] = {"CMakeCache.txt", "CMakeFiles", "Makefile", "build.ninja"};
        if (!g_file_test(script, G_FILE_TEST_EXISTS))
            scratch_folder_remove(g_steal_pointer(&folder));
        for (size_t at = 0; folder != NULL && at < G_N_ELEMENTS(made); at++)
            scratch_folder_remove(g_build_filename(folder, made[at], NULL));
    }
    return caches != NULL;
}

bool checkout_copy_files(const char *folder, const GPtrArray *files, const char *into,
                         GError **error) {
    if (!output_make_folder(into, error))
        return false;
    for (guint at = 0; at < files->len; at += FILES_AT_ONCE) {
        g_autoptr(GStrvBuilder) words = g_strv_builder_new();
        g_strv_builder_add_many(words, "cp", "--archive", "--reflink=auto", "--parents",
                                "--target-directory", into, "--", NULL);
        for (guint i = at; i < MIN(at + FILES_AT_ONCE, files->len); i++)
            g_strv_builder_add(words, files->pdata[i]);
        g_auto(GStrv) argv = g_strv_builder_end(words);
        if (!checkout_run((const char *const *)argv, folder, NULL, error))
            return false;
    }
    return true;
}

static bool copy_folder(const char *folder, bool to_build, const char *into, GError **error) {
    g_autoptr(GPtrArray) files = to_build ? source_files(folder) : NULL;
    files = files != NULL ? files : all_but_git(folder, error);
    return files != NULL && checkout_copy_files(folder, files, into, error) &&
           (!to_build || remove_cmake_builds(into, error));
}

const char *checkout_path_below(const char *path, const char *folder) {
    if (folder == NULL || !g_str_has_prefix(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    return *rest == '/' ? rest + 1 : *rest == '\0' ? rest : NULL;
}

/* Through an absolute link into `origin`, both sides would run the user's files and write to them.
 * It becomes relative, so that a copy of the copy is right too. */
static bool turn_links_inward(const char *origin, const char *copy, GError **error) {
    g_autoptr(GPtrArray) links =
        entries_of(WORDS("find", ".", "-lname", "/*", "-printf", "%P\\0"), copy, error);
    for (guint i = 0; links != NULL && i < links->len; i++) {
        const char *name = links->pdata[i];
        g_autofree char *link = g_build_filename(copy, name, NULL);
        g_autofree char *target = g_file_read_link(link, error);
        if (target == NULL)
            return false;
        /* The link may spell the origin by way of another. */
        g_autofree char *real = realpath(target, NULL);
        const char *inner = checkout_path_below(target, origin);
        if (inner == NULL && (real == NULL || (inner = checkout_path_below(real, origin)) == NULL))
            continue;
        g_autoptr(GString) relative = g_string_new("./");
        for (const char *slash = name; (slash = strchr(slash, '/')) != NULL; slash++)
            g_string_append(relative, "../");
        g_string_append(relative, inner);
        if (unlink(link) != 0 || symlink(relative->str, link) != 0)
            return fail_run(error, "cannot change the link %s: %s", link, g_strerror(errno));
    }
    return links != NULL;
}

bool checkout_copy(const checkout_source *source, bool to_build, const char *into, GError **error) {
    if (source->folder != NULL)
        return copy_folder(source->folder, to_build, into, error) &&
               turn_links_inward(source->folder, into, error);
    g_autofree char *index = g_strconcat(into, ".index", NULL);
    g_autofree char *top = line_of(WORDS("git", "rev-parse", "--show-toplevel"), NULL, error);
    return top != NULL && export_commit(top, source->commit, into, index, error) &&
           turn_links_inward(top, into, error);
}
