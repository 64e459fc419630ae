/* Asks an interpreter what it is, and builds our modules for it by share/objbench/python's
 * modules.ini, which cmake/PythonModules.cmake derives from the targets. */
#include "interpreters.h"

#include "child.h"
#include "environment.h"
#include "errors.h"
#include "installation.h"
#include "resources.h"
#include "schedule.h"
#include "scratch.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum { OLDEST_MINOR = 12, NEWEST_MINOR = 15, ANSWER_TIMEOUT_S = 60, UNUSED_DAYS = 30 };

/* Never NULL. */
static char *ini_text(GKeyFile *ini, const char *group, const char *key) {
    char *text = g_key_file_get_value(ini, group, key, NULL);
    return text != NULL ? text : g_strdup("");
}

static bool ini_says(GKeyFile *ini, const char *group, const char *key, const char *value) {
    g_autofree char *text = ini_text(ini, group, key);
    return g_strcmp0(text, value) == 0;
}

static GStrv ini_list(GKeyFile *ini, const char *group, const char *key) {
    g_autofree char *text = ini_text(ini, group, key);
    return g_strsplit(text, ";", -1);
}

/* Describing an interpreter */

void interpreter_free(interpreter *self) {
    if (self == NULL)
        return;
    char *texts[] = {self->path,    self->version,        self->build, self->abi_flags,
                     self->headers, self->config_headers, self->abi,   self->library_path};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_free(self);
}

/* Left to itself, such a build does not start, or runs on another build's libpython. */
static char *build_tree_library_path(const char *executable) {
    g_autofree char *real = realpath(executable, NULL);
    g_autofree char *folder = g_path_get_dirname(real != NULL ? real : executable);
    g_autofree char *marker = g_build_filename(folder, "pybuilddir.txt", NULL);
    g_autoptr(GDir) tree = access(marker, F_OK) == 0 ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; tree != NULL && (name = g_dir_read_name(tree)) != NULL;)
        if (g_pattern_match_simple("libpython3*.so*", name))
            return g_steal_pointer(&folder);
    return NULL;
}

GStrv interpreter_environment(const interpreter *self, GStrv environment) {
    if (self->library_path == NULL)
        return environment;
    const char *others = g_environ_getenv(environment, "LD_LIBRARY_PATH");
    g_autofree char *list =
        g_strjoin(":", self->library_path, others != NULL && *others != '\0' ? others : NULL, NULL);
    return g_environ_setenv(environment, "LD_LIBRARY_PATH", list, TRUE);
}

/* Every command describes the interpreter of the build, so its answer is installed. */
static GKeyFile *installed_facts(const char *executable) {
    g_autofree char *path = g_build_filename(installation_own_prefix(), OBJBENCH_SHARE, "python",
                                             "built_for.ini", NULL);
    g_autoptr(GKeyFile) facts = g_key_file_new();
    GStatBuf file;
    if (!g_key_file_load_from_file(facts, path, G_KEY_FILE_NONE, NULL) ||
        !ini_says(facts, "python", "executable", executable) || g_stat(executable, &file) != 0)
        return NULL;
    g_autofree char *stamp = g_strdup_printf("%lu %ld", file.st_ino, file.st_mtime);
    return ini_says(facts, "python", "stamp", stamp) ? g_steal_pointer(&facts) : NULL;
}

static GKeyFile *ask_interpreter(const interpreter *self, GError **error) {
    g_autofree char *script =
        g_build_filename(installation_own_prefix(), OBJBENCH_SHARE, "python", "describe.py", NULL);
    g_auto(GStrv) environment = interpreter_environment(self, environment_for_runner());
    child_request request = {.argv = (const char *[]){self->path, "-IB", script, NULL},
                             .environment = (const char *const *)environment,
                             .timeout_s = ANSWER_TIMEOUT_S};
    g_auto(child_result) result = {0};
    if (!child_run(&request, &result, error))
        return NULL;
    /* A sitecustomize may print first. */
    const char *answer = strstr(result.output->str, "[python]\n");
    GKeyFile *facts = g_key_file_new();
    if (answer != NULL && g_key_file_load_from_data(facts, answer, (gsize)-1, 0, NULL))
        return facts;
    g_key_file_unref(facts);
    g_autofree char *complaint = result.failure != NULL ? child_complaint(&result) : NULL;
    (void)fail_input(error, "%s is not a working Python 3%s%s", self->path,
                     complaint != NULL ? ": " : "", complaint != NULL ? complaint : "");
    return NULL;
}

static void read_facts(interpreter *self, GKeyFile *facts) {
    g_free(self->path);
    self->path = ini_text(facts, "python", "executable");
    self->version = ini_text(facts, "python", "version");
    self->build = ini_text(facts, "python", "build");
    self->minor = g_key_file_get_integer(facts, "python", "minor", NULL);
    self->free_threaded = ini_says(facts, "python", "free_threaded", "1");
    self->debug = ini_says(facts, "python", "debug", "1");
    self->has_pymalloc = ini_says(facts, "python", "pymalloc", "1");
    self->has_mimalloc = ini_says(facts, "python", "mimalloc", "1");
    self->abi_flags = ini_text(facts, "python", "abi_flags");
    self->headers = ini_text(facts, "python", "headers");
    self->config_headers = ini_text(facts, "python", "config_headers");
    self->abi = ini_says(facts, "python", "abi", "") ? NULL : ini_text(facts, "python", "abi");
}

interpreter *interpreter_describe(const char *python, GError **error) {
    g_autoptr(interpreter) self = g_new0(interpreter, 1);
    self->path = g_find_program_in_path(python);
    if (self->path == NULL) {
        (void)fail_input(error, "'%s' is %s", python,
                         g_file_test(python, G_FILE_TEST_IS_DIR)
                             ? "a folder; name the python executable in it"
                             : "not an executable file or a program on PATH");
        return NULL;
    }
    self->library_path = build_tree_library_path(self->path);
    g_autoptr(GKeyFile) facts = installed_facts(self->path);
    if (facts == NULL && (facts = ask_interpreter(self, error)) == NULL)
        return NULL;
    read_facts(self, facts);
    g_autofree char *implementation = ini_text(facts, "python", "implementation");
    bool is_cpython = strcmp(implementation, "cpython") == 0;
    if (is_cpython && self->minor >= OLDEST_MINOR && self->minor <= NEWEST_MINOR)
        return g_steal_pointer(&self);
    (void)fail_input(error, "%s is %s %s, and objbench runs in CPython 3.%d to 3.%d", python,
                     is_cpython ? "Python" : implementation, self->version, OLDEST_MINOR,
                     NEWEST_MINOR);
    return NULL;
}

/* Building a module */

typedef struct module_build {
    const interpreter *python;
    const char *name;
    /* Of the install: the two folders, and the module that came with it, which may not exist. */
    char *sources, *archives, *installed;
    GKeyFile *recipe;
    /* NULL if there is no compiler. */
    char *compiler, *compiler_version;
    GStrv extra_flags;
} module_build;

static void module_build_clear(module_build *self) {
    char *texts[] = {self->sources, self->archives, self->installed, self->compiler,
                     self->compiler_version};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_key_file_unref(self->recipe);
    g_strfreev(self->extra_flags);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(module_build, module_build_clear)

/* The compiler that built objbench, or else another of its family, as the flags are for that. */
static bool find_compiler(module_build *self, GError **error) {
    g_autofree char *original = ini_text(self->recipe, "build", "compiler");
    g_autofree char *family = ini_text(self->recipe, "build", "compiler_family");
    const char *named = g_getenv("OBJBENCH_CC"), *flags = g_getenv("OBJBENCH_CFLAGS");
    if (flags != NULL && *flags != '\0' &&
        !g_shell_parse_argv(flags, NULL, &self->extra_flags, error)) {
        g_prefix_error(error, "OBJBENCH_CFLAGS: ");
        return false;
    }
    if (named != NULL && *named != '\0')
        self->compiler = g_find_program_in_path(named);
    else if ((self->compiler = g_find_program_in_path(original)) == NULL)
        self->compiler = g_find_program_in_path(family);
    if (self->compiler == NULL)
        return true;
    child_request request = {.argv = (const char *[]){self->compiler, "--version", NULL},
                             .timeout_s = ANSWER_TIMEOUT_S};
    g_auto(child_result) result = {0};
    if (!child_run(&request, &result, error))
        return false;
    /* The first word is the name that it was called by. */
    const char *version = result.output->str + strcspn(result.output->str, " ");
    version += *version != '\0';
    self->compiler_version = g_strndup(version, strcspn(version, "\n"));
    return true;
}

static void add_list(GStrvBuilder *argv, GKeyFile *recipe, const char *group, const char *key) {
    g_auto(GStrv) list = ini_list(recipe, group, key);
    g_strv_builder_addv(argv, (const char **)list);
}

/* A call of the compiler with a part's flags, and for the link those of the module too. */
static GStrvBuilder *compiler_call(const module_build *self, const char *part, const char *module) {
    GStrvBuilder *argv = g_strv_builder_new();
    g_autofree char *prefix_map = g_strconcat("-ffile-prefix-map=", self->sources, "/=", NULL);
    g_strv_builder_add_many(argv, self->compiler, prefix_map, NULL);
    add_list(argv, self->recipe, part, "flags");
    if (module != NULL)
        add_list(argv, self->recipe, module, "flags");
    if (self->extra_flags != NULL)
        g_strv_builder_addv(argv, (const char **)self->extra_flags);
    return argv;
}

static bool run_compiler(const module_build *self, const char *const *argv, GError **error) {
    g_auto(GStrv) environment = environment_for_runner();
    child_request request = {
        .argv = argv, .environment = (const char *const *)environment, .directory = self->sources};
    g_auto(child_result) result = {0};
    if (!child_run(&request, &result, error))
        return false;
    g_autofree char *complaint = result.failure != NULL ? child_complaint(&result) : NULL;
    return complaint == NULL || fail_run(error, "%s failed:\n%s", argv[0], complaint);
}

static bool compile_one(void *self, const heat *now, GError **error) {
    const GPtrArray *commands = now->contest->subject;
    return run_compiler(self, commands->pdata[now->order[0]], error);
}

static GStrv compile_command(const module_build *self, const char *part, const char *source,
                             const char *object) {
    g_autoptr(GStrvBuilder) argv = compiler_call(self, part, NULL);
    g_autofree char *internal = g_build_filename(self->python->headers, "internal", NULL);
    g_autofree char *mimalloc = g_build_filename(internal, "mimalloc", NULL);
    /* First the build's own pyconfig.h, which in a build tree lies apart. */
    const char *folders[] = {self->python->config_headers, self->python->headers, internal,
                             mimalloc};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        g_strv_builder_add_many(argv, "-isystem", folders[i], NULL);
    g_strv_builder_add_many(argv, "-Werror=implicit-function-declaration", "-c", source, "-o",
                            object, NULL);
    return g_strv_builder_end(argv);
}

/* Compiles every source into `folder`, side by side, and adds the objects to `link`. */
static bool compile_parts(const module_build *self, const char *module, const char *folder,
                          GStrvBuilder *link, GError **error) {
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_auto(GStrv) parts = ini_list(self->recipe, module, "parts");
    for (char **name = parts; *name != NULL; name++) {
        g_autofree char *part = g_strconcat("part ", *name, NULL);
        g_auto(GStrv) sources = ini_list(self->recipe, part, "sources");
        for (char **source = sources; *source != NULL; source++) {
            g_autofree char *object = g_strdup_printf("%s/%u.o", folder, commands->len);
            g_ptr_array_add(commands, compile_command(self, part, *source, object));
            g_strv_builder_add(link, object);
        }
    }
    contest sources = {.label = "compiling",
                       .subject = commands,
                       .arms = commands->len,
                       .rounds = 1,
                       .may_overlap = true};
    return schedule_run(&(schedule){.contests = &sources, .count = 1, .lanes = resources_cores()},
                        &(executor){.self = (void *)self, .run = compile_one}, error);
}

/* The module appears at `path` whole or not at all. */
static bool compile_module(const module_build *self, const char *path, GError **error) {
    g_autoptr(scratch_folder) objects = scratch_folder_new(error);
    g_autofree char *module = g_strconcat("module ", self->name, NULL);
    g_autofree char *own_part = g_strconcat("part ", self->name, NULL);
    g_autofree char *unfinished = g_strconcat(path, ".new", NULL);
    g_autoptr(GStrvBuilder) link = compiler_call(self, own_part, module);
    if (objects == NULL || !compile_parts(self, module, objects, link, error))
        return false;
    g_strv_builder_add_many(link, "-shared", "-o", unfinished, "-Wl,--start-group", NULL);
    g_auto(GStrv) archives = ini_list(self->recipe, module, "archives");
    for (char **name = archives; *name != NULL; name++) {
        g_autofree char *archive = g_build_filename(self->archives, *name, NULL);
        g_strv_builder_add(link, archive);
    }
    g_strv_builder_add(link, "-Wl,--end-group");
    add_list(link, self->recipe, module, "libraries");
    g_auto(GStrv) argv = g_strv_builder_end(link);
    if (!run_compiler(self, (const char *const *)argv, error))
        return false;
    return rename(unfinished, path) == 0 || fail_run(error, "%s: %s", path, g_strerror(errno));
}

/* The cache */

static char *cache_entry(const module_build *self) {
    g_autofree char *digest = ini_text(self->recipe, "build", "digest");
    g_autofree char *flags =
        self->extra_flags != NULL ? g_strjoinv("\n", self->extra_flags) : g_strdup("");
    g_autofree char *inputs =
        g_strjoin("\n", self->python->abi, digest, self->compiler_version, flags, NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, inputs, -1);
    g_autofree char *name =
        g_strdup_printf("3.%d%s-%.24s", self->python->minor, self->python->abi_flags, key);
    g_autofree char *cache = g_canonicalize_filename(g_get_user_cache_dir(), NULL);
    return g_build_filename(cache, "objbench", "modules", name, NULL);
}

/* Each change to CPython's headers or to objbench makes a new entry. */
static void remove_unused_entries(const char *entry) {
    g_autofree char *cache = g_path_get_dirname(entry);
    g_autoptr(GDir) entries = g_dir_open(cache, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *path = g_build_filename(cache, name, NULL);
        GStatBuf status;
        if (g_lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
            difftime(time(NULL), status.st_mtime) > UNUSED_DAYS * 86400.0)
            scratch_folder_remove(g_steal_pointer(&path));
    }
}

/* A crash or a full disk may have cut it short. Linkers put the table of sections last. */
static bool is_whole_module(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (file == NULL || g_mapped_file_get_length(file) < sizeof(Elf64_Ehdr))
        return false;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)g_mapped_file_get_contents(file);
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) <= g_mapped_file_get_length(file);
}

static char *cached_module(const module_build *self, GError **error) {
    g_autofree char *entry = cache_entry(self);
    g_autofree char *path = g_strconcat(entry, "/", self->name, ".so", NULL);
    utimensat(AT_FDCWD, entry, NULL, 0);
    if (is_whole_module(path))
        return g_steal_pointer(&path);
    g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
    int lock = g_mkdir_with_parents(entry, 0700) == 0
                   ? open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)
                   : -1;
    if (lock < 0 || flock(lock, LOCK_EX) != 0) {
        (void)fail_input(error,
                         "cannot keep a module in %s: %s; set XDG_CACHE_HOME to a folder "
                         "that you can write to",
                         entry, g_strerror(errno));
        if (lock >= 0)
            close(lock);
        return NULL;
    }
    bool built = is_whole_module(path);
    if (!built) {
        g_printerr("objbench: compiling %s for CPython %s%s, once\n", self->name,
                   self->python->version, self->python->abi_flags);
        built = compile_module(self, path, error);
        remove_unused_entries(entry);
    }
    close(lock);
    if (!built)
        g_prefix_error(error, "cannot build %s for %s: ", self->name, self->python->path);
    return built ? g_steal_pointer(&path) : NULL;
}

/* Choosing between the installed module and a compiled one */

/* Without headers to compare, a plug-in trusts the exact version, as it reads internals. The runner
 * does so only for a setting that it checks, so any patch release will do. */
static bool installed_will_do(const module_build *self) {
    g_autofree char *version = ini_text(self->recipe, "build", "python_version");
    g_autofree char *release = g_strdup_printf("3.%d.", self->python->minor);
    return ini_says(self->recipe, "build", "python_abi_flags", self->python->abi_flags) &&
           (strcmp(self->name, MODULE_RUNNER) == 0
                ? g_str_has_prefix(version, release)
                : self->python->abi == NULL && strcmp(version, self->python->version) == 0);
}

static void explain_what_is_missing(const module_build *self, GError **error) {
    const interpreter *python = self->python;
    g_autofree char *family = ini_text(self->recipe, "build", "compiler_family");
    if (python->abi == NULL)
        (void)fail_input(error,
                         "%s has no headers in %s, and objbench must compile a module for it; "
                         "install them (libpython3.%d-dev on Debian and Ubuntu, python3.%d-devel "
                         "on Fedora)",
                         python->path, python->headers, python->minor, python->minor);
    else
        (void)fail_input(error,
                         "there is no C compiler, and objbench must compile a module for %s; "
                         "install %s and libc6-dev, or name a %s in OBJBENCH_CC",
                         python->path, family, family);
}

static char *find_module(const interpreter *python, const char *prefix, const char *name,
                         bool alike, GError **error) {
    prefix = prefix != NULL ? prefix : installation_own_prefix();
    g_auto(module_build)
        self = {.python = python,
                .name = name,
                .sources = g_build_filename(prefix, OBJBENCH_SHARE, "python", NULL),
                .archives = g_build_filename(prefix, OBJBENCH_LIBEXEC, "archives", NULL),
                .installed = g_strconcat(prefix, "/" OBJBENCH_LIBEXEC "/", name, ".so", NULL),
                .recipe = g_key_file_new()};
    bool is_installed = access(self.installed, R_OK) == 0;
    g_autofree char *recipe = g_build_filename(self.sources, "modules.ini", NULL);
    g_autofree char *module = g_strconcat("module ", name, NULL);
    if (!g_key_file_load_from_file(self.recipe, recipe, G_KEY_FILE_NONE, NULL) ||
        !g_key_file_has_group(self.recipe, module)) {
        (void)fail_input(error, "the objbench in %s cannot build %s for CPython %s", prefix, name,
                         python->version);
        return NULL;
    }
    bool fits = is_installed && ini_says(self.recipe, "build", "python_abi", python->abi);
    if (fits && !alike)
        return g_steal_pointer(&self.installed);
    if (!find_compiler(&self, error))
        return NULL;
    bool same_tools = self.compiler == NULL ||
                      (self.extra_flags == NULL &&
                       ini_says(self.recipe, "build", "compiler_version", self.compiler_version));
    if (fits && same_tools)
        return g_steal_pointer(&self.installed);
    if (python->abi != NULL && self.compiler != NULL)
        return cached_module(&self, error);
    if (is_installed && (!alike || same_tools) && installed_will_do(&self))
        return g_steal_pointer(&self.installed);
    explain_what_is_missing(&self, error);
    return NULL;
}

char *interpreter_module(const interpreter *self, const char *prefix, const char *name,
                         GError **error) {
    return find_module(self, prefix, name, false, error);
}

char *interpreter_module_alike(const interpreter *self, const char *prefix, const char *name,
                               GError **error) {
    return find_module(self, prefix, name, true, error);
}
