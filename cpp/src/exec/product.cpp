#include "exec/product.hpp"

#include "exec/simd.hpp"

#include <string_view>

namespace iterata::exec {
namespace {

auto choose() {
#ifdef ITERATA_X86
    if (const std::string_view name = simd().name; name != "baseline") {
        return name == "avx512" ? avx512::multiply_tiles : avx2::multiply_tiles;
    }
#endif
    return baseline::multiply_tiles;
}

} // namespace

void multiply(const Product& product) {
    static const auto chosen = choose();
    chosen(product);
}

} // namespace iterata::exec
