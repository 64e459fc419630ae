/* Commands as text for people to paste into a POSIX shell. */
#pragma once

/* The word, quoted only if it needs to be. Free with g_free. */
char *shell_word(const char *word);
/* The same for each word of a NULL-terminated list, with spaces between. */
char *shell_command(const char *const *words);
