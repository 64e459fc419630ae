/* Text that is safe to show, whoever wrote it. */
#pragma once

/* A copy in valid UTF-8. Control characters, but for those in `kept`, become spaces, and what XML
 * cannot hold becomes U+FFFD. Free with g_free. */
char *plain_text(const char *text, const char *kept);

/* From here on g_print and g_printerr keep only line breaks and tabs of the controls, and do not
 * recode. Use them for any message that holds a name or a path. */
void plain_text_filter_messages(void);
