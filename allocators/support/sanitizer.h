/* Which sanitizer this build has. gcc and clang say so differently. */
#pragma once

#ifdef __has_feature
#define BACKEND_HAS_FEATURE(name) __has_feature(name)
#else
#define BACKEND_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || BACKEND_HAS_FEATURE(address_sanitizer)
#define BACKEND_ASAN 1
#else
#define BACKEND_ASAN 0
#endif

/* These sanitizers bring their own malloc, which then stands in for glibc's. */
#if BACKEND_ASAN || defined(__SANITIZE_THREAD__) || BACKEND_HAS_FEATURE(thread_sanitizer)
#define BACKEND_SANITIZER_OWNS_MALLOC 1
#else
#define BACKEND_SANITIZER_OWNS_MALLOC 0
#endif
