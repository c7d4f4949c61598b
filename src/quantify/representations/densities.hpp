#pragma once

// Gaussian kernel densities of the posteriors (Moreo, González and del Coz, 2025).

#include "quantify/representation.hpp"

namespace ordq {

Param bandwidth_param();
Param draws_param();

/// Each labelled class's density at the item, up to one factor.
Representation class_densities(const Params& params);

/// The integral of each class's density times the item's own kernel, up to one factor.
Representation density_overlaps(const Params& params);

/// The item's kernel at random points, each divided by the density that it was drawn from. So a
/// sum over the row estimates an integral, and mean rows act as histograms of the densities.
Representation kernel_at_draws(const Params& params);

}  // namespace ordq
