#pragma once

#include <string>

namespace iterata::exec {

/// Throws TooLarge, naming `what` and giving `advice`, if the process cannot have that many bytes.
void require_memory(double bytes, const std::string& what, const std::string& advice);

/// Asks for huge pages under a fresh result: faulting in small ones takes longer than computing it.
void prefer_huge_pages(void* start, std::size_t bytes);

} // namespace iterata::exec
