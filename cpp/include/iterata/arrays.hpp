#pragma once

// The Eigen types that the library and its callers hand each other. They convert to and from
// Eigen's usual ones. Those are allocated and read in a way that depends on flags such as -mavx2,
// which a caller need not share with the library; with DontAlign these are not.

#include <Eigen/Core>

#include <complex>
#include <cstddef>
#include <type_traits>

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "iterata's options and results hold NaN and infinity: add -fno-finite-math-only to the flags"
#endif
#if defined(ITERATA_EIGEN_MAJOR) && ITERATA_EIGEN_MAJOR != EIGEN_MAJOR_VERSION
#error "iterata was built with another version of Eigen: use that one, or build iterata with this"
#endif
static_assert(std::is_same_v<Eigen::Index, std::ptrdiff_t>, "iterata needs Eigen's usual index");

namespace iterata {

inline constexpr int by_rows = int{Eigen::RowMajor} | int{Eigen::DontAlign};
inline constexpr int by_columns = int{Eigen::ColMajor} | int{Eigen::DontAlign};

using RealVector = Eigen::Matrix<double, Eigen::Dynamic, 1, by_columns>;
using ComplexVector = Eigen::Matrix<std::complex<double>, Eigen::Dynamic, 1, by_columns>;
using RealMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, by_columns>;
/// A point in each row.
using Points = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, by_rows>;

/// Results have one row for each point of the sweep.
template <class Scalar> using Table = Eigen::Array<Scalar, Eigen::Dynamic, Eigen::Dynamic, by_rows>;
template <class Scalar> using Column = Eigen::Array<Scalar, Eigen::Dynamic, 1, by_columns>;

/// Arguments that take any of Eigen's vectors of doubles, of fixed size too, without a copy.
using VectorIn = Eigen::Ref<const RealVector>;
using VectorOut = Eigen::Ref<RealVector>;

} // namespace iterata
