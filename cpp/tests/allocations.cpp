#include "allocations.hpp"

#include <cstddef>
#include <cstdint>

namespace {
thread_local long allocations = 0;
} // namespace

long iterata::tests::allocations_so_far() { return allocations; }

#ifndef __has_feature
#define __has_feature(name) 0
#endif

// NOLINTBEGIN(bugprone-reserved-identifier): these are the allocators' own names
#pragma GCC visibility push(default)
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) ||                               \
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)

extern "C" void __sanitizer_malloc_hook(const volatile void*, std::size_t) { ++allocations; }

#elif defined(__GLIBC__)

extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

void* malloc(std::size_t size) noexcept { return ++allocations, __libc_malloc(size); }
void* calloc(std::size_t count, std::size_t size) noexcept {
    return ++allocations, __libc_calloc(count, size);
}
void* realloc(void* old, std::size_t size) noexcept {
    return ++allocations, __libc_realloc(old, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    return ++allocations, __libc_memalign(alignment, size);
}
}

#endif
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)
