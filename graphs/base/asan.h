/* Code that pools memory gives that up under ASan, which can then see each thing's ends. */
#ifndef ODDRANK_BASE_ASAN_H
#define ODDRANK_BASE_ASAN_H

#if defined(__SANITIZE_ADDRESS__)
#define UNDER_ASAN 1
#elif defined(__has_feature)
#define UNDER_ASAN __has_feature(address_sanitizer)
#else
#define UNDER_ASAN 0
#endif

#endif
