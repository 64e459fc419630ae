/* The hashes that a user names with --hash NAME=LIB.so. */
#pragma once

#include "model.h"

#include <oc/config.h>

typedef struct user_hashes user_hashes;

/* Checks each library in other processes, and only then loads it here. `specs` may be NULL. */
user_hashes *user_hashes_load(const char *const *specs, GError **error);
void user_hashes_free(user_hashes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(user_hashes, user_hashes_free)

/* The default configuration, with these as its extra_hashes. */
oc_config user_hashes_config(const user_hashes *self);
/* The SHA-256 of the library, borrowed; NULL for a name that is not a user's. */
const char *user_hashes_digest(const user_hashes *self, const char *name);
/* Every hash that `setting` takes, the built-in ones first. Empty for any other setting. */
char *user_hashes_values(const user_hashes *self, const char *setting, const char *separator);

/* Each deals with just the hashes that the arm uses. */

bool user_hashes_in_use(const arm_spec *spec, const char *name);
/* What its runner needs to load them. */
void user_hashes_add_arguments(const user_hashes *self, const arm_spec *spec, GStrvBuilder *argv);
/* Appends their digests to a checksum class, since two libraries may go by one name. */
void user_hashes_add_to_class(const user_hashes *self, const arm_spec *spec, GString *text);
/* Adds their digests to the context. */
void user_hashes_store(const user_hashes *self, const arm_spec *spec, results_run *run);
