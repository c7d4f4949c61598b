// Times one method on posteriors and samples from an HDF5 file, so that a peer can do the same
// work.

#include <cstdio>

#include "core/file.hpp"
#include "hdf5/hdf5.hpp"
#include "infer/recipe.hpp"
#include "timing.hpp"

namespace ordq {
namespace {

Record time_method(const Record& work, const Recipe& recipe, int rounds) {
  const Labels labels = work.ints("labels");
  const Vector sizes = as_vector(class_sizes(labels, std::ranges::max(labels) + 1));
  const Labelled labelled{.training_shares = sizes / sizes.sum(),
                          .labels = labels,
                          .scores = scores_from(work.matrix("labelled"))};
  const Scores pool = scores_from(work.matrix("pool"));
  const Items drawn = work.ints("samples");
  const Shape& shape = work.array("samples").shape;
  const auto items_of = [&](Index i) { return ItemsView(drawn).subspan(i * shape[1], shape[1]); };

  Record times;
  FittedRepresentation represent;
  Solver solver;
  times.set("learning", best_seconds(1, [&] {
              represent = recipe.method->representation(recipe.params).learn(labelled);
              solver = recipe.method->solver(recipe.params, response_of(represent, labelled));
            }));
  std::shared_ptr<const ItemRows> rows;
  Sample sample;
  times.set("embedding", best_seconds(3, [&] {
              rows = shared_rows(represent, pool);
              sample.assign(*rows, items_of(0));  // Rows make some of their forms on first use.
              solver(sample);
            }));
  Matrix estimates(shape[0], labelled.classes());
  times.set("solving", best_seconds(rounds, [&] {
              for (Index i = 0; i < shape[0]; ++i) {
                sample.assign(*rows, items_of(i));
                estimates.row(i) = solver(sample).shares;
              }
            }));
  times.set("estimates", estimates);
  return times;
}

}  // namespace
}  // namespace ordq

int main(int argc, char** argv) try {
  using namespace ordq;
  if (argc != 6)
    throw std::invalid_argument("usage: bench_per_sample IN.h5 OUT.h5 METHOD PARAMETERS ROUNDS");
  const Record work = hdf5::read(argv[1], {"labels", "labelled", "pool", "samples"});
  replace_file(argv[2], hdf5::file_image(time_method(work, parse_recipe(argv[3], argv[4], "lr", ""),
                                                     std::stoi(argv[5]))));
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
