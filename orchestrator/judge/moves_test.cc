#include "judge/moves.h"

#include <gtest/gtest.h>

#include <random>

#include "judge/simulated_run.h"

namespace kverdict {
namespace {

// Reviews with 200 noisy metrics, of which the series multiplies the first by `factor`.
std::vector<Move> MovesOfANoisyReview(double factor, unsigned seed) {
  std::mt19937 chance(seed);
  const auto script = [&](Trial& trial) {
    for (int i = 0; i < 200; ++i) {
      trial.metrics["j.m" + std::to_string(i)] =
          std::lognormal_distribution(0.0, 0.1)(chance) * (i == 0 && OnSubject(trial) ? factor : 1);
    }
  };
  SimulatedRun review, fresh;
  review.results.plan.review = fresh.results.plan.review = true;
  review.Load("accept: [always j.cpus < 2]");
  review.Simulate(script);
  fresh.Load("accept: [always j.cpus < 2], trials: " + std::to_string(kRoundsToConfirmAMove));
  fresh.Simulate(script);
  return ConfirmMoves(SuspectMoves(review.matrix, review.results), fresh.matrix, fresh.results);
}

TEST(Moves, NoiseIsSeldomListedAndARealChangeNearlyAlways) {
  int false_lists = 0, found = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    false_lists += MovesOfANoisyReview(1, seed).empty() ? 0 : 1;
    found += int(std::ranges::count(MovesOfANoisyReview(4, seed), "j.m0", &Move::metric));
  }
  EXPECT_LE(false_lists, 2);
  EXPECT_GE(found, 18);
}

TEST(Costs, AChangeMustExceedBothTheFloorAndTheNoise) {
  const auto changed = [](double added, double noise) {
    SimulatedRun review;
    review.results.plan.review = true;
    review.Load("cost: true, accept: [always j.cpus < 2]");
    review.Simulate([&](Trial& trial) {
      trial.metrics["cost.instructions"] =
          10000 + noise * trial.round + (OnSubject(trial) ? added : 0);
    });
    return review.results.costs.at(0).changed;
  };
  EXPECT_TRUE(changed(100, 1));
  EXPECT_TRUE(changed(-100, 1));
  EXPECT_FALSE(changed(20, 0));
  EXPECT_FALSE(changed(100, 50));
}

}  // namespace
}  // namespace kverdict
