#include "cli/inputs.hpp"

#include <fmt/format.h>

#include "cli/status_line.hpp"
#include "data/encoder.hpp"
#include "experiment/study_checks.hpp"

namespace ordq::cli {

Inputs::Inputs(const Job& job)
    : data_(
          std::make_shared<Dataset>(load_dataset(job.data, job.seed_key(), job.places, notices_))),
      files_(job, *data_, notices_),
      study_(std::make_shared<Study>(make_study(job, data_->outline, files_.given()))) {
  check_sample_supply(*study_);
  const Pools& pools = study_->repeats.front().pools;
  require_terms(*data_, pools.train, job.data.terms, job.places);
  if (const int twins =
          rows_in_several_pools(*data_, {pools.train, pools.validation, pools.test})) {
    notices_.push_back(
        fmt::format("warning: {} have an identical row in another pool, which flatters a "
                    "classifier that memorises; `group` keeps related rows together",
                    counted(twins, "row")));
  }
}

bool Inputs::read_sample_files(const std::string& spool_path, const Cluster& cluster,
                               const Deadline& deadline) {
  constexpr double kQuietSeconds = 2;
  if (files_.count() == 0) return true;
  if (!spool_path.empty()) spool_ = std::make_unique<Spool>(spool_path);
  const Stopwatch watch;
  StatusLine line(reports_to_terminal(detect_launch()));
  const auto carry_on = [&](int done) {
    const double share = 1.0 * done / files_.count();
    if (watch.seconds() > kQuietSeconds && line.due())
      line.show("reading sample files", share, watch.seconds() * (1 / share - 1));
    return cluster.signal() == 0 && !deadline.passed();
  };
  if (!files_.read(spool_.get(), cluster.threads_per_rank().front(), carry_on, notices_)) {
    line.clear();
    announce_stop(cluster.signal());
    return false;
  }
  study_ = std::make_shared<Study>(make_study(study_->job, data_->outline, files_.given()));
  return true;
}

}  // namespace ordq::cli
