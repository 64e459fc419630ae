/* What lets C++ use these headers, and the mark of what is not for callers. */
#pragma once

#ifdef __cplusplus
#define OC_BEGIN_DECLS extern "C" {
#define OC_END_DECLS }
#define OC_STATIC_ASSERT static_assert
#else
#define OC_BEGIN_DECLS
#define OC_END_DECLS
#define OC_STATIC_ASSERT _Static_assert
#endif

/* Declared only because an inline function needs it. It may change or go in any version, and so
 * may every symbol of the archives that no installed header declares. */
#define OC_INTERNAL
