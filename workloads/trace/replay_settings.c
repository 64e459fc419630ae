/* The names follow the table of lists. */
#include "replay_settings.h"

#include <oc/config.h>

#include <stdio.h>

const char *replay_setting_name(size_t index) {
    static char names[TRACE_LISTS - REPLAY_FIRST_SETTING_LIST][32];
    if (index >= sizeof names / sizeof *names)
        return NULL;
    snprintf(names[index], sizeof *names, "freelist.%s",
             trace_lists[REPLAY_FIRST_SETTING_LIST + index].name);
    return names[index];
}

bool replay_setting_parse(const char *text, uint32_t *capacity) {
    oc_config config = oc_config_default();
    if (oc_config_set(&config, "freelist.float", text) != OC_OK)
        return false;
    *capacity = config.freelist_capacity[OC_FREELIST_FLOAT];
    return true;
}
