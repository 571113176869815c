#pragma once

#include "iterata/classify.hpp"

namespace iterata {

struct CatalogueEntry {
    std::string name;
    std::string description;
    std::string source;
    Regime regime; ///< with the defaults
    std::string equations;
    Values parameters;
    std::vector<double> start;

    [[nodiscard]] Map map() const;
};

const std::vector<CatalogueEntry>& catalogue();

/// The catalogue's map of that name.
Map catalogue_map(std::string_view name);

/// A ring of logistic maps, each coupled to its two neighbours.
CatalogueEntry logistic_lattice(int sites);

} // namespace iterata
