/* objcore is compatible at source level: rebuild against each version, and link it statically. */
#pragma once

#include <oc/linkage.h>

OC_BEGIN_DECLS

#define OC_VERSION_MAJOR 0
#define OC_VERSION_MINOR 2
#define OC_VERSION_PATCH 0
#define OC_VERSION "0.2.0"
/* For #if: 1.2.3 would be 10203. */
#define OC_VERSION_NUMBER (OC_VERSION_MAJOR * 10000 + OC_VERSION_MINOR * 100 + OC_VERSION_PATCH)

/* The OC_VERSION of the linked archive, in static storage. It must be that of the headers. */
const char *oc_version(void);

OC_END_DECLS
